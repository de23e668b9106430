from hologen.cli import main

raise SystemExit(main())
