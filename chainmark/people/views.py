from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from accounts.admins import AdminRequest, admins_only
from accounts.models import User
from accounts.sessions import secret_to_show, show_link_once
from annotation.web.pagination import page_of
from chainmark.people.services import (
    anonymise,
    issue_reset_link,
    set_active,
    set_admin,
    unlink_single_sign_on,
)


@admins_only
def people(request: AdminRequest) -> HttpResponse:
    everyone = User.objects.prefetch_related("memberships__project")
    page = page_of(request, everyone, "is_crowd_worker", "-is_active", "username")
    return render(request, "people/list.html", {"page": page})


@admins_only
@never_cache
def person(request: AdminRequest, pk: int) -> HttpResponse:
    person, admin = get_object_or_404(User, pk=pk), request.user
    match action := request.POST.get("action"):
        case "activate" | "deactivate":
            set_active(person, action == "activate", by=admin)
        case "promote" | "demote":
            set_admin(person, action == "promote", by=admin)
        case "anonymise":
            anonymise(person, username=request.POST.get("username", ""), by=admin)
        case "unlink":
            unlink_single_sign_on(person, by=admin)
        case "reset":
            return show_link_once(request, issue_reset_link(person, by=admin))
        case _:
            link = secret_to_show(request)
            memberships = person.memberships.select_related("project").order_by("project__name")
            context = {"person": person, "link": link, "memberships": memberships}
            return render(request, "people/person.html", context)
    messages.success(request, "The account is changed.")
    return redirect("person", pk)
