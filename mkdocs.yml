site_name: Grey Box
site_dir: build/docs
strict: true
use_directory_urls: false
exclude_docs: "*.jinja"

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: mkdocs
  highlightjs: false # It would come from another host.

markdown_extensions:
  - codehilite: {noclasses: true, guess_lang: false}

nav:
  - Start: [index.md, tutorial.md, concepts.md]
  - Guard an agent: [guarding.md, coding-agents.md, scanning.md, monitors.md, policy-reader.md, integrations.md]
  - Run a study: [data.md, pipeline.md, extending.md, preregistration.md, attacker.md]
  - Evidence: [results.md, model-card.md, record.md]
  - development.md
