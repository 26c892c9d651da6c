from secrets import token_hex

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.db import transaction

from accounts.mail import SentLink, mail_link
from accounts.models import User
from accounts.provider_checks import forget_provider
from accounts.reset_links import end_reset_links, make_reset_link
from accounts.sessions import end_sign_ins
from annotation.models.rounds import Assignment
from annotation.services.assignments import release
from annotation.services.crowd.writes import forget_worker
from annotation.services.log import Kind, record
from annotation.services.projects import end_lapsed_invitations, set_roles
from annotation.services.webhooks.events import announce_filled_rounds
from annotation.services.webhooks.owners import revoke_lapsed_webhooks
from refusals import Refusal


@transaction.atomic
def set_active(person: User, is_active: bool, *, by: User) -> None:
    """Deactivating ends their sign-ins, tokens and links for good, and frees their assignments."""
    _lock(person, by)
    if person.is_active == is_active:
        return
    person.is_active = is_active
    person.save()
    if not is_active:
        end_sign_ins(person)
        end_reset_links(person)
        end_lapsed_invitations(person, by=by)
        person.auth_token_set.all().delete()
        release(Assignment.objects.filter(annotator__user=person))
        revoke_lapsed_webhooks(person)
    else:
        # Work that was returned to them counts as done again.
        for membership in person.memberships.select_related("project").order_by("project"):
            announce_filled_rounds(membership.project)
    record(None, Kind.ACCOUNT, "Reactivated" if is_active else "Deactivated", by=by, about=person)


@transaction.atomic
def set_admin(person: User, is_admin: bool, *, by: User) -> None:
    _lock(person, by)
    if is_admin:
        _refuse_crowd_worker(person)
    if person.is_superuser != is_admin:
        person.is_superuser = is_admin
        person.save()
        if not is_admin:
            person.reset_links_made.all().delete()
            end_lapsed_invitations(person, by=by)
            revoke_lapsed_webhooks(person)
        text = "Made a site admin" if is_admin else "No longer a site admin"
        record(None, Kind.ACCOUNT, text, by=by, about=person)


def issue_reset_link(person: User, *, by: User) -> SentLink:
    """It is also sent to them, if the site sends e-mail and they have an address."""
    _refuse_crowd_worker(person)
    if not person.is_active:
        raise Refusal(f"{person} is deactivated, and could not sign in with a new password.")
    with transaction.atomic():
        record(None, Kind.ACCOUNT, "Made a link to reset the password", by=by, about=person)
        path = make_reset_link(person, by=by)
    template = "account/email/admins_reset_link.txt"
    return mail_link(path, person.email, template, person=person, by=by)


@transaction.atomic
def unlink_single_sign_on(person: User, *, by: User) -> None:
    """From then on they sign in with a password, and the provider is not asked about them."""
    _lock(person, by)
    if not SocialAccount.objects.filter(user=person).delete()[0]:
        raise Refusal(f"{person} is not linked to single sign-on.")
    forget_provider(person)
    record(None, Kind.ACCOUNT, "Unlinked from single sign-on", by=by, about=person)


@transaction.atomic
def anonymise(person: User, *, username: str, by: User) -> None:
    """Erase who they were. The account stays, nameless, as the author of their work."""
    if username.strip() != person.username:
        raise Refusal(f"To anonymise this person, type their username: {person}")
    set_active(person, False, by=by)
    for membership in person.memberships.select_related("project"):
        set_roles(project=membership.project, user=person, roles=[], by=by)
    EmailAddress.objects.filter(user=person).delete()
    SocialAccount.objects.filter(user=person).delete()
    forget_provider(person)
    forget_worker(person)
    person.username = f"former-{token_hex(4)}"
    person.email = person.first_name = person.last_name = ""
    person.is_superuser, person.is_anonymised, person.last_login = False, True, None
    person.set_unusable_password()
    person.save()
    record(None, Kind.ACCOUNT, "Anonymised", by=by, about=person)


def _refuse_crowd_worker(person: User) -> None:
    if person.is_crowd_worker:
        raise Refusal(f"{person} is a crowd worker, who cannot sign in to the site.")


def _lock(person: User, by: User) -> None:
    """Keep one admin: nobody may change their own account, and changes run one at a time."""
    if person == by:
        raise Refusal("You cannot do this to your own account. Ask another site admin.")
    both = User.objects.select_for_update(no_key=True).filter(pk__in=[person.pk, by.pk])
    if not any(each == by and each.is_active and each.is_superuser for each in both.order_by("pk")):
        raise Refusal("You are no longer a site admin.")
    person.refresh_from_db()
    if person.is_anonymised:
        raise Refusal("This account has been anonymised, which cannot be undone.")
