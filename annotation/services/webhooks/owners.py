"""A webhook acts for its owner, as an API token does."""

from django.db.models import QuerySet

from accounts.models import User
from annotation.models.projects import STAFF, Membership, Role
from annotation.models.webhooks import Webhook

OWNER_LEFT = "Its owner is no longer a lead or ML staff in this project."


def owner_roles(webhook: Webhook) -> set[Role]:
    """The staff roles that its owner holds now. A command may see everything."""
    owner = webhook.owner
    if owner and not owner.is_active:
        return set()
    if owner is None or owner.is_superuser:
        return STAFF
    membership = Membership.objects.filter(project=webhook.project_id, user=owner).first()
    return {role for role in STAFF if membership and role in membership.roles}


def revoke(webhooks: QuerySet[Webhook], why: str) -> None:
    """Turn these off and forget their secrets, so that turning one on makes a new secret."""
    webhooks.update(is_on=False, why_off=why, encrypted_secret="")


def revoke_lapsed_webhooks(owner: User) -> None:
    """Call it whenever someone loses a right, after their assignments have been released."""
    for webhook in Webhook.objects.filter(owner=owner).select_related("owner").order_by("pk"):
        if not owner_roles(webhook):
            revoke(Webhook.objects.filter(pk=webhook.pk), OWNER_LEFT)
