"""`python -m rtv_fairseq` is `rtv`."""

import sys

from rtv_fairseq.cli.main import main

sys.exit(main())
