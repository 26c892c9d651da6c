from tests import make
from tests.api import Caller


def test_new_roles_hold_from_the_next_request_of_an_old_token(lead, ml):
    caller = Caller(ml)
    assert caller.fails("GET", "rounds/") == (403, "permission_denied")
    assert Caller(lead).put(f"members/{ml.username}/", roles=["lead"])["roles"] == ["lead"]
    assert caller.listed("rounds/") == []
    assert caller.fails("GET", "runs/") == (403, "permission_denied")


def test_removing_a_member_keeps_their_work_and_frees_their_place(project, lead, annotator):
    make.open_round(project, 2)
    done, held = make.submitted(annotator), make.draft(annotator)
    caller = Caller(lead)
    caller.delete(f"members/{annotator.user.username}/")

    assert caller.listed("members/", "username") == [lead.username]
    assert caller.listed(f"annotations/?annotator={annotator.pk}") == [done.pk]
    assert annotator.pk in caller.listed("annotators/")
    assert make.draft(make.annotator(project)).chain == held.chain
    assert Caller(annotator.user).fails("GET", "drafts/") == (404, "not_found")


def test_a_member_of_two_projects_is_listed_once_with_this_one_s_annotator(project, lead):
    admin = Caller(make.user(is_superuser=True))
    name = admin.get("/me/")["username"]
    admin.put(f"/projects/{make.project('other').slug}/members/{name}/", roles=["lead"])
    admin.put(f"members/{name}/", roles=["annotator"])
    own = list(project.annotators.order_by("pk").values_list("pk", flat=True))
    assert admin.listed("members/", "annotator") == own


def test_the_last_lead_stays_and_nobody_is_added_unasked(lead):
    caller, stranger = Caller(lead), make.user()
    assert caller.fails("DELETE", f"members/{lead.username}/") == (409, "refused")
    assert caller.fails("PUT", f"members/{stranger.username}/", roles=["ml"]) == (404, "not_found")


def test_an_invitation_s_link_is_given_once_and_lets_a_person_join(lead, signed_in):
    caller, guest = Caller(lead), make.user()
    link = caller.post("invitations/", roles=["ml"], label="For training")["link"]
    assert link.split("/")[-2] not in caller.send("GET", "invitations/").text
    assert caller.listed("invitations/", "label") == ["For training"]

    signed_in(guest).post(link)
    assert caller.get(f"members/{guest.username}/")["roles"] == ["ml"]
    assert caller.listed("invitations/") == []


def test_a_withdrawn_invitation_admits_nobody(lead, signed_in):
    caller = Caller(lead)
    link = caller.post("invitations/", roles=["ml"])["link"]
    caller.delete(f"invitations/{caller.listed('invitations/')[0]}/")
    signed_in(make.user()).post(link)
    assert caller.listed("members/", "username") == [lead.username]
