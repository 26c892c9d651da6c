from rest_framework.mixins import ListModelMixin

from accounts.api.serializers import ModelSerializer, Username
from accounts.api.views import AdminViewSet
from annotation.log.models import Event
from annotation.projects.access import LEADS
from annotation.projects.api_access import ProjectViewSet


class EventSerializer(ModelSerializer[Event]):
    by = Username()
    about = Username()

    class Meta:
        model = Event
        fields = read_only_fields = ["id", "at", "kind", "text", "by", "about"]


class Events(ListModelMixin, ProjectViewSet):
    """The project's log of changes of role, exports and deletions. A command's has no `by`."""

    readers = LEADS
    queryset = Event.objects.select_related("by", "about")
    serializer_class = EventSerializer


class SiteEvents(ListModelMixin, AdminViewSet):
    """The site's log of changes to accounts, and of deletions. For site admins."""

    queryset = Event.objects.filter(project=None).select_related("by", "about")
    serializer_class = EventSerializer
