from annotation.questions.leaks import leaked_ids
from tests import make


def test_only_the_test_question_of_a_pair_in_one_project_has_leaked(project):
    make.question(project, "Do owls swim?")
    make.question(make.project("other"), "Do cats swim?")
    twin = make.question(project, "do owls swim", split="test")
    make.question(project, "Do cats swim?", split="test")

    assert leaked_ids(project) == {twin.pk}


def test_choices_count_and_their_order_does_not(project):
    make.question(project, "Which is red?", choices=["blood", "grass"])
    twin = make.question(project, "Which is red?", choices=["grass", "blood"], split="test")
    make.question(project, "Which is red?", choices=["snow", "Mars"], split="test")

    assert leaked_ids(project) == {twin.pk}
