from django.urls import path

from labsite.accounts.views import groups, operating, own

app_name = "accounts"
urlpatterns = [
    path("account", own.account, name="account"),
    path("account/name", own.rename, name="rename"),
    path("account/tokens/<int:token_id>/revoke", own.revoke_token, name="revoke-token"),
    path("notices", own.notices, name="notices"),
    path("groups", groups.group_list, name="groups"),
    path("groups/<int:group_id>", groups.group_page, name="group"),
    path("groups/<int:group_id>/act", groups.act, name="act-on-group"),
    path("people", operating.people_page, name="people"),
    path("people/<int:person_id>", operating.person_page, name="person"),
    path("people/<int:person_id>/act", operating.act, name="act-on-person"),
    path("people/audit", operating.audit_page, name="audit"),
]
