from annotation.projects.models import Project
from tests import make
from tests.api import Caller

NEW = {"slug": "sums", "name": "Sums", "answer_kind": "number"}


def test_a_person_sees_their_own_projects_and_a_site_admin_all(project, ml):
    make.project("other")
    admin = Caller(make.user(is_superuser=True))
    assert Caller(ml).listed("/projects/", "slug") == ["trivia"]
    assert Caller(ml).get("")["roles"] == ["ml"]
    assert admin.listed("/projects/", "slug") == ["trivia", "other"]


def test_a_new_project_is_ready_for_work_and_its_maker_holds_every_role(db):
    admin = Caller(make.user(is_superuser=True), "sums")
    assert admin.post("/projects/", **NEW)["roles"] == ["annotator", "lead", "ml"]
    assert len(admin.listed("error-types/", "key")) == 4
    assert admin.listed("guidelines/", "number") == [1]
    assert admin.fails("POST", "/projects/", **NEW | {"name": "Again"}) == (409, "refused")
    assert admin.fails("POST", "/projects/", **NEW | {"slug": "a/b"}) == (400, "invalid", "slug")
    assert Project.objects.get().name == "Sums"


def test_a_change_touches_only_what_it_names_and_never_the_kind_of_answer(project, lead):
    caller = Caller(lead)
    before = caller.get("")
    caller.patch("", wants_subquestions=False)
    assert caller.fails("PATCH", "", answer_kind="text") == (400, "invalid", "answer_kind")
    assert caller.get("") == before | {"wants_subquestions": False}


def test_an_error_type_keeps_its_key_when_it_is_reworded_and_retired(lead):
    caller = Caller(lead)
    assert caller.post("error-types/", name="Bad sum", definition="It is off.")["key"] == "bad_sum"
    caller.patch("error-types/bad_sum/", name="Arithmetic", is_retired=True)
    stored = caller.get("error-types/bad_sum/")
    assert (stored["name"], stored["is_retired"]) == ("Arithmetic", True)
    assert caller.fails("PATCH", "error-types/bad_sum/", name="Missing facts") == (409, "refused")
