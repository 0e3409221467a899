from sayso.cli.main import main

raise SystemExit(main())
