"""The API's roles are the pages' roles. test_api.py holds each route to those of the table."""

from uuid import uuid4

from django.urls import get_resolver, reverse

from tests import make
from tests.api_routes import ROUTES

# From a page's name to the route that does the same.
TWINS = {
    "overview": "GET ",
    "project_settings": "PATCH ",
    "new_error_type": "POST error-types/",
    "error_type": "PATCH error-types/missing_facts/",
    "team": "GET members/",
    "member": "PUT members/{username}/",
    "import": "POST imports/",
    "import_preview": "POST imports/preview/",
    "import_job": "POST imports/{import}/job/cancel/",
    "questions": "GET questions/",
    "question": "GET questions/{question}/",
    "hold_out": "POST questions/hold-out/",
    "settle": "POST questions/{question}/settle/",
    "prompt": "POST prompts/",
    "prompt_version": "GET prompts/1/",
    "generate": "POST generations/",
    "generation": "POST generations/{generation}/job/cancel/",
    "chains": "GET chains/",
    "chain": "GET chains/{chain}/",
    "write_final": "POST chains/{chain}/final/",
    "rounds": "GET rounds/",
    "new_round": "POST rounds/",
    "new_qualification": "POST rounds/",
    "study_plan": "POST rounds/study-plan/",
    "round": "GET rounds/{round}/figures/",
    "figures": "POST rounds/{round}/figures/",
    "round_settings": "PATCH rounds/{round}/",
    "delete_round": "DELETE rounds/{planned}/",
    "move_round": "POST rounds/{round}/move/",
    "release": "POST rounds/{round}/release/",
    "skips": "GET skips/",
    "guidelines": "GET guidelines/",
    "read_guidelines": "POST guidelines/2/read/",
    "edit_guidelines": "POST guidelines/",
    "pin": "POST annotations/{annotation}/pin/",
    "unpin": "DELETE guidelines/examples/{example}/",
    "annotate": "POST drafts/claim/",
    "editor": "GET drafts/{draft}/",
    "save": "PUT drafts/{draft}/",
    "submit": "POST drafts/{draft}/submit/",
    "skip": "POST drafts/{draft}/skip/",
    "dispute": "POST drafts/{at_odds}/dispute/",
    "my_work": "GET drafts/",
    "result": "GET my-results/{result}/",
    "annotations": "GET annotations/",
    "annotation": "GET annotations/{annotation}/history/",
    "review": "GET annotations/queue/",
    "accept_matching": "POST annotations/accept/",
    "verdict": "POST annotations/{annotation}/review/",
    "correct": "POST annotations/{annotation}/correct/",
    "choose_final": "POST annotations/{annotation}/final/",
    "gold_item": "POST gold-items/",
    "admit": "PATCH results/{result}/",
    "inbox": "GET notes/",
    "note": "POST notes/{own_note}/reply/",
    "new_note": "POST notes/",
    "make_reports": "POST notes/reports/",
    "edit_report": "POST notes/{report}/send/",
    "snapshots": "POST snapshots/",
    "snapshot": "POST exports/",
    "export": "POST exports/{export}/job/cancel/",
    "download_snapshot": "GET snapshots/{snapshot}/download/",
    "download_export": "GET exports/{export}/download/",
    "runs": "POST runs/",
    "run": "POST runs/{run}/job/cancel/",
    "run_download": "GET runs/{run}/download/",
    "run_memory": "POST runs/",
    "run_repeat": "POST runs/",
    "score": "POST scorings/",
    "scoring": "POST scorings/{scoring}/job/cancel/",
    "prompt_corrections": "POST prompts/from-correction/",
    "try_it": "POST tryouts/",
    "compare_runs": "GET evaluations/{evaluation}/comparison/",
    "evaluate": "POST evaluations/",
    "evaluation": "POST evaluations/{evaluation}/job/cancel/",
}


def address(page, project):
    """Its row need not exist, since the role is checked first."""
    [(_, parameters)] = get_resolver().reverse_dict[page][0]
    values = {"slug": project.slug, "key": uuid4()}
    return reverse(page, kwargs={name: values.get(name, 1) for name in parameters})


def test_a_route_admits_whom_its_page_admits(project, signed_in):
    browsers = {role: signed_in(make.member(project, role)) for role in ("annotator", "lead", "ml")}

    def admitted(url):
        return {role for role, browser in browsers.items() if browser.get(url).status_code != 403}

    admits = {str(route): route.admits for route in ROUTES}
    found = {page: admitted(address(page, project)) for page in TWINS}
    assert found == {page: admits[route] for page, route in TWINS.items()}
