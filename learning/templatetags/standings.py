"""An instruction's standing as a page words it."""

from django import template

from learning.selectors.instructions.reports import headline_of, remarks_on

register = template.Library()
register.filter("headline", headline_of)
register.filter("remarks", remarks_on)
