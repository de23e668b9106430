#!/usr/bin/env python
from labsite.cli import main

if __name__ == "__main__":
    main()
