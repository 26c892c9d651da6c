from annotation.models.webhooks import TEST_EVENT, Delivery, EventType
from annotation.web.filters import ConditionFilter, IdFilter, ProjectFilterSet, each_value

EVENTS = [(event, event) for event in (*EventType.values, TEST_EVENT)]


class LogFilterSet(ProjectFilterSet):
    state = ConditionFilter("State", each_value(Delivery.State.choices, "state"))
    event = ConditionFilter("Event", each_value(EVENTS, "event"))


class DeliveryFilterSet(LogFilterSet):
    webhook = IdFilter("webhook")
