from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from learning.admin import decisions, evidence, work
from learning.admin.names import name_models

__all__ = ["decisions", "evidence", "work"]

name_models()
admin.site.enable_nav_sidebar = False
admin.site.site_title = "SM Learn"
admin.site.site_header = admin.site.index_title = _("Audit trail")
