from django import template

from annotate.reporting.tables import table_html

register = template.Library()
register.filter(table_html)
