from graybox.cli import main

raise SystemExit(main())
