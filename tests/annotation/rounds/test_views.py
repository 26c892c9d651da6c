import pytest

from annotation.editor.submitting import skip
from tests import make


@pytest.fixture
def client(lead, signed_in):
    return signed_in(lead)


def test_a_round_is_paused_and_closed_but_not_opened_again(project, client):
    round = make.open_round(project)
    address = round.get_absolute_url()
    for state in ("paused", "closed", "open"):
        page = client.post(f"{address}move/", {"state": state}, HTTP_REFERER=address, follow=True)
    assert "cannot become open" in page.text
    assert '<span id="state">closed</span>' in page.text


def test_a_lead_releases_one_lease_or_all(project, client):
    round = make.open_round(project)
    first, *others = (make.draft(make.annotator(project)) for _ in range(3))
    address = f"{round.get_absolute_url()}release/"
    page = client.post(address, {"annotator": first.annotator_id}, follow=True)
    assert [lease.chain for lease in page.context["leases"]] == [each.chain for each in others]
    assert "Released 2 leases" in client.post(address, follow=True).text


def test_a_lead_sees_why_chains_were_skipped(project, annotator, client):
    round = make.open_round(project)
    for reason in ("dont_know", "unclear_question"):
        draft = make.draft(annotator)
        skip(project, annotator.user, draft.key, reason=reason)
    assert "The question is unclear" in client.get(round.get_absolute_url()).text
    page = client.get(f"{round.get_absolute_url()}skips/?reason=unclear_question").context["page"]
    assert [each.chain for each in page] == [draft.chain]
