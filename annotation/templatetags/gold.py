from django import template

from annotation.gold.scoring import gold_scores

register = template.Library()
register.filter(gold_scores)
