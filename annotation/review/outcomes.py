"""What a lead is told after a verdict."""

from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString

from annotation.annotations.models import Dispute
from annotation.review.models import Review


def verdict_outcome(review: Review, following: str) -> SafeString:
    """A key is soon pressed and the queue moves on, so this leads back to the annotation."""
    annotation = review.revision.annotation
    told, address = f"{review.get_verdict_display()}: {annotation}.", annotation.get_absolute_url()
    if Dispute.objects.filter(annotation=annotation, settled_at=None).exists():
        return format_html("{} It stays in the queue until you settle its dispute.", told)
    if following.startswith(address):
        return format_html("{}", told)
    again = '{} <a href="{}?{}" data-key="u">Look at it again</a> <kbd>U</kbd>'
    return format_html(again, told, address, urlencode({"next": following}))
