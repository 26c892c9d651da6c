import json

import pytest

from tests import make


@pytest.fixture
def annotation(project, annotator):
    make.open_round(project)
    return make.submitted(annotator)


def send(client, address, annotation, content, **data):
    data["save"] = make.save(annotation.draft, content).model_dump_json()
    return client.post(address, data, headers={"HX-Request": "true"})


def test_a_correction_passes_the_checks_and_joins_the_history(annotation, lead, signed_in):
    client, address = signed_in(lead), f"{annotation.get_absolute_url()}correct/"
    thin = make.flawed(description="Wrong.")
    assert "only a few words" in send(client, address, annotation, thin, revision=1).text
    assert send(client, address, annotation, make.flawed(), revision=2).status_code == 409

    better = make.flawed(description="Kiwis are another case.")
    done = send(client, address, annotation, better, revision=1, comment="Name one.")
    page = client.get(done["HX-Redirect"]).text
    assert f"<bdi>{lead}</bdi> wrote revision 2" in page
    assert "<ins>Kiwis" in page
    assert "Name one." in page


def test_the_final_annotation_can_start_from_someones(annotation, lead, signed_in):
    client, address = signed_in(lead), f"{annotation.chain.get_absolute_url()}final/"
    state = json.loads(client.get(address, {"from": annotation.pk}).context["state"])
    assert state["work"]["errors"] == annotation.latest.data["errors"]
    send(client, address, annotation, make.flawed("missing_facts"))
    final = annotation.chain.annotations.get(is_final=True)
    assert (final.annotator.user, final.error_types) == (lead, ["missing_facts"])
