from generation.registry.catalogue import add_trained_model
from tests import make
from tests.api import Caller


def test_a_generation_writes_chains_up_to_its_limit(project, ml, engine):
    for text in ["Can penguins fly?", "Do owls hunt?", "Is ice cold?"]:
        make.question(project, text)
    engine.replies = {"Do owls hunt?": ""}
    caller = Caller(ml)
    made = caller.finished("generations/", model="some/model", limit=2)
    assert (made["job"]["state"], made["job"]["done"], made["job"]["total"]) == ("done", 2, 2)
    outcome = caller.get(f"generations/{made['id']}/outcome/")
    assert (outcome["chains"], outcome["failed"]) == (1, 1)
    assert caller.listed("chains/?model=some/model", "answer") == ["no"]

    failures = f"generations/{made['id']}/failures/"
    assert caller.listed(failures, "reason") == ["The model’s reply was empty."]
    assert caller.post(f"{failures}retry/")["job"]["total"] == 1


def test_failures_can_be_read_past_their_first_page(project, ml, engine):
    questions = [make.question(project, f"Do {birds} hunt?").pk for birds in ("owls", "hens")]
    engine.replies = {"hunt?": ""}
    caller = Caller(ml)
    failures = f"generations/{caller.finished('generations/', model='some/model')['id']}/failures/"
    first = caller.get(f"{failures}?page_size=1")
    read = [first["results"][0]["question"], *caller.listed(first["next"], "question")]
    assert sorted(read) == questions
    assert caller.fails("GET", f"{failures}?job=done") == (400, "invalid", "job")


def test_a_model_s_name_is_never_read_as_a_folder(project, ml, tmp_path):
    make.question(project)
    (tmp_path / "config.json").write_text("{}")
    assert Caller(ml).fails("POST", "generations/", model=str(tmp_path)) == (409, "refused")


def test_the_project_s_own_models_are_listed_first(project, ml):
    for owner in (project, make.project("other")):
        add_trained_model(project=owner, name=f"{owner.slug}-1", description="", folder="models/1")
    names = [model["name"] for model in Caller(ml).get("generations/models/")]
    assert names[:2] == ["trivia-1", "google/flan-t5-small"]
