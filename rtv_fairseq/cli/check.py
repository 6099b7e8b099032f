"""`rtv check`."""

import json
from argparse import Namespace

from rtv_fairseq.cli.checking import checked_lines, read_bitext


def run(args: Namespace) -> int:
    text = read_bitext(args, args.source, args.target)
    results = zip(text.lines, checked_lines(args, args.source, text), strict=True)
    found = [
        {"line": line, "kind": finding.kind, "message": finding.message}
        for line, checked in results
        for finding in checked.findings
    ]
    if args.json:
        print(json.dumps(found, ensure_ascii=False, indent=1))
    for each in () if args.json else found:
        print("{}:{line}: {kind}: {message}".format(args.target or args.source, **each))
    return int(bool(found))
