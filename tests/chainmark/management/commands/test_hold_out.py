import pytest
from django.core.management import CommandError, call_command

from tests import make


@pytest.mark.parametrize("share", ["0.3", "30%"])
def test_a_share_is_held_out(project, capsys, share):
    for _ in range(10):
        make.question(project)

    call_command("hold-out", "--project", "trivia", "--share", share, "--seed", "4")

    assert capsys.readouterr().out == "Moved 3 questions to the test split, which holds 3 of 10.\n"


@pytest.mark.parametrize("share", ["30", "0", "half", "nan"])
def test_what_is_no_share_is_refused(project, share):
    with pytest.raises(CommandError, match="is not a share"):
        call_command("hold-out", "--project", "trivia", "--share", share)
