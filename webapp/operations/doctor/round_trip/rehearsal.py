"""Run as a process by `spare`: starts an empty Galley, and prints each step's outcome as a line of JSON."""

import sys

from webapp.cli.options import start_django


def main(repo: str, number: int) -> None:
    start_django(migrate=True)
    from webapp.operations.doctor.round_trip.reviewing import preview_and_review
    from webapp.operations.doctor.round_trip.spare import OUTCOME

    for outcome in preview_and_review(repo, number):
        sys.stdout.buffer.write(OUTCOME.dump_json(outcome) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
