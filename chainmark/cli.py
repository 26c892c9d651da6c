"""The `chainmark` command, which is `manage.py` under another name."""

import io
import os
import signal
import sys
from importlib.metadata import version

USAGE = """\
usage: chainmark COMMAND [options]

  start        Serve the site, with its workers
  import       Read questions, chains and annotations from a file
  undo-import  Remove what an import added, and restore what it changed
  hold-out     Set a share of a project's questions aside as its test split
  generate     Have a model write chains for a project's questions
  add-server   Add an OpenAI-compatible server to the models
  add-webhook  Have a project's events posted to a URL
  invite       Print a link at which someone joins a project
  open-round   Open a round on the chains that are in none
  crowd        Make a round's link for a hired crowd, or list its workers
  continuation Choose the model that annotators may ask to go on
  stats        Count a project's annotations, error types and flags
  export       Freeze a snapshot and write it out
  train        Fine-tune a model on a snapshot
  evaluate     Measure a trained model on the test split
  score        Have a trained model score the chains that wait for people
  suggest      Have a model suggest annotations, and score its suggestions
  backup       Write the whole site to one file, while people work
  restore      Fill an empty home from a backup
  prune        Remove unused cached models and expired sign-ins
  worker       Take jobs from the queues

Putting mistakes right:

  edit-question    Change a question's text, choices, passages or reference
  archive          Keep questions or chains out of anything new, or restore them
  set-answer-kind  Change a project's kind of answer, and read its answers again
  delete-snapshot  Delete a snapshot that no run uses

`chainmark COMMAND --help` lists a command's options. Django's own commands work too.
"""


def main() -> None:
    match sys.argv[1:]:
        case [] | ["-h" | "--help"]:
            print(USAGE, end="")
        case ["--version"]:
            print(f"chainmark {version('chainmark')}")
        case arguments:
            os.environ["DJANGO_SETTINGS_MODULE"] = "chainmark.settings"
            from django.core.management import execute_from_command_line

            # Results quote people's text, which the locale's own encoding may not hold.
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
            try:
                execute_from_command_line(["chainmark", *arguments])
            except KeyboardInterrupt:
                sys.exit(128 + signal.SIGINT)
