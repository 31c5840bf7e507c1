greybox:
  type: web
  title: Grey Box
  author: {name: The authors of Grey Box}
  url: https://github.com/AryaFayyazi/GreyBox
agentdojo:
  type: article
  title: "AgentDojo: A Dynamic Environment to Evaluate Prompt Injection Attacks and Defenses for LLM Agents"
  author: ["Debenedetti, Edoardo", "Zhang, Jie", "Balunovic, Mislav", "Beurer-Kellner, Luca", "Fischer, Marc", "Tramèr, Florian"]
  date: 2024
  parent: {type: proceedings, title: NeurIPS Datasets and Benchmarks}
taubench:
  type: article
  title: τ-bench
  author: [Yao, Shinn, Razavi, Narasimhan]
  parent: {type: periodical, title: "arXiv:2406.12045"}
  date: 2024
tau2bench:
  type: article
  title: τ²-Bench
  author: [Barres, Dong, Ray, Si, Narasimhan]
  parent: {type: periodical, title: "arXiv:2506.07982"}
  date: 2025
xstest:
  type: article
  title: "XSTest: A Test Suite for Identifying Exaggerated Safety Behaviours in Large Language Models"
  author: ["Röttger, Paul", "Kirk, Hannah Rose", "Vidgen, Bertie", "Attanasio, Giuseppe", "Bianchi, Federico", "Hovy, Dirk"]
  date: 2024
  parent: {type: proceedings, title: NAACL}
control:
  type: article
  title: "AI Control: Improving Safety Despite Intentional Subversion"
  author: ["Greenblatt, Ryan", "Shlegeris, Buck", "Sachan, Kshitij", "Roger, Fabien"]
  date: 2024
  parent: {type: proceedings, title: ICML}
stitching:
  type: article
  title: Revisiting Model Stitching to Compare Neural Representations
  author: ["Bansal, Yamini", "Nakkiran, Preetum", "Barak, Boaz"]
  date: 2021
  parent: {type: proceedings, title: NeurIPS}
followups:
  type: article
  title: Predicting the Performance of Black-box Language Models with Follow-up Queries
  author: ["Sam, Dylan", "Finzi, Marc", "Kolter, J. Zico"]
  parent: {type: periodical, title: "arXiv:2501.01558"}
  date: 2025
camel:
  type: article
  title: Defeating Prompt Injections by Design
  author: [Debenedetti et al.]
  parent: {type: periodical, title: "arXiv:2503.18813"}
  date: 2025
othello:
  type: article
  title: "Emergent World Representations: Exploring a Sequence Model Trained on a Synthetic Task"
  author: ["Li, Kenneth", "Hopkins, Aspen K.", "Bau, David", "Viégas, Fernanda", "Pfister, Hanspeter", "Wattenberg, Martin"]
  date: 2023
  parent: {type: proceedings, title: ICLR}
tracr:
  type: article
  title: "Tracr: Compiled Transformers as a Laboratory for Interpretability"
  author: ["Lindner, David", "Kramár, János", "Farquhar, Sebastian", "Rahtz, Matthew", "McGrath, Thomas", "Mikulik, Vladimir"]
  parent: {type: proceedings, title: NeurIPS}
  date: 2023
agentdyn:
  type: web
  title: AgentDyn
  author: [Li, Wen, Shi, Zhang, Vorobeychik, Xiao]
  url: https://github.com/SaFo-Lab/AgentDyn
sopbench:
  type: article
  title: SOPBench
  author: [Li et al.]
  parent: {type: periodical, title: "arXiv:2503.08669"}
  date: 2025
