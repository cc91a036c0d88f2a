import sys

from neuraldensity.report.command import main

if __name__ == "__main__":
    sys.exit(main())
