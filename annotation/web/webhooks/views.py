from datetime import timedelta

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from accounts.sessions import secret_to_show, show_once
from annotation.models.projects import STAFF
from annotation.models.webhooks import Delivery, Webhook
from annotation.rules.wording import counted
from annotation.services.webhooks import writes
from annotation.web.access import ProjectRequest, requires
from annotation.web.pagination import page_of
from annotation.web.webhooks.filters import LogFilterSet
from annotation.web.webhooks.forms import WebhookForm
from jobs.models import Queue, Worker
from refusals.forms import cleaned, refusal_on

# The log renews itself while a delivery is due within this time.
SOON = timedelta(seconds=10)


class AgainForm(forms.Form):
    again = forms.IntegerField(min_value=1, max_value=2**63 - 1)


@requires(*STAFF)
@never_cache
def webhooks(request: ProjectRequest) -> HttpResponse:
    form = WebhookForm(request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            added = writes.add_webhook(request.project, by=request.user, **form.cleaned_data)
            return show_once(request, added.secret or "")
    listed = [
        (each, each.deliveries.visible_to(request.roles).exclude(attempted_at=None).last())
        for each in writes.webhooks_for(request.project, request.user, request.roles)
    ]
    context = {"form": form, "webhooks": listed, "secret": secret_to_show(request)}
    return render(request, "webhooks/list.html", context)


@requires(*STAFF)
@never_cache
def webhook(request: ProjectRequest, pk: int) -> HttpResponse:
    """Its log, and the buttons that act on it."""
    found = _find(request, pk)
    if request.method == "POST":
        secret = _act(request, found)
        return show_once(request, secret) if secret else redirect(request.get_full_path())
    log = found.deliveries.visible_to(request.roles)
    filters = LogFilterSet(request.GET, log, project=request.project)
    soon = log.filter(state=Delivery.State.WAITING, due_at__lt=timezone.now() + SOON)
    context = {
        "webhook": found,
        "secret": secret_to_show(request),
        "is_sending": found.is_on and soon.exists(),
        "lacks_worker": not Worker.objects.alive().filter(queue=Queue.CPU).exists(),
        "failed": log.filter(state=Delivery.State.FAILED).count(),
        "filters": filters.form,
        "is_filtered": filters.form.has_changed(),
        "page": page_of(request, filters.qs, "-pk"),
    }
    return render(request, "webhooks/webhook.html", context)


@requires(*STAFF)
@never_cache
def webhook_settings(request: ProjectRequest, pk: int) -> HttpResponse:
    found = _find(request, pk)
    if "delete" in request.POST:
        writes.delete_webhook(found, by=request.user)
        messages.success(request, "The webhook and its log are deleted.")
        return redirect("webhooks", request.project.slug)
    if "renew" in request.POST:
        writes.renew_secret(found, by=request.user)
        return show_once(request, found.secret or "")
    form = WebhookForm(request.POST or None, initial={"url": found.url, "events": found.events})
    context = {"form": form, "name": str(found), "log_url": found.get_absolute_url()}
    if form.is_valid():
        with refusal_on(form):
            writes.change_webhook(found, by=request.user, **form.cleaned_data)
            return redirect(found)
    return render(request, "webhooks/settings.html", context | {"secret": secret_to_show(request)})


def _find(request: ProjectRequest, pk: int) -> Webhook:
    own = writes.webhooks_for(request.project, request.user, request.roles)
    return get_object_or_404(own, pk=pk)


def _act(request: ProjectRequest, webhook: Webhook) -> str | None:
    """Return the new secret, if the button made one."""
    log = webhook.deliveries.visible_to(request.roles)
    match request.POST.get("action"):
        case "on" | "off" as turn:
            return writes.change_webhook(webhook, is_on=turn == "on", by=request.user)
        case "test":
            writes.send_test(webhook)
            return None
        case "failed":
            chosen = log.filter(state=Delivery.State.FAILED)
        case _:
            chosen = log.filter(pk=cleaned(AgainForm(request.POST))["again"])
    count = writes.send_again(webhook, chosen)
    messages.success(request, f"{counted(count, 'event')} will be sent again.")
    return None
