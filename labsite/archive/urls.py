from django.urls import path

from labsite.archive import views
from labsite.archive.sharing import public

app_name = "archive"
urlpatterns = [
    path("runs", views.search_page, name="search"),
    path("runs/export", views.export_page, name="export"),
    path("runs/import", views.import_page, name="import"),
    path("runs/<int:run_id>/thumbnail.png", views.thumbnail, name="thumbnail"),
    path("runs/<int:run_id>/sharing", views.share_run, name="share-run"),
    path("collections", views.collections_page, name="collections"),
    path("collections/<int:collection_id>", views.collection_page, name="collection"),
    path("collections/<int:collection_id>/sharing", views.share_collection, name="share-collection"),
    path("collections/<int:collection_id>/export", views.export_page, name="export-collection"),
    path("collections/<int:collection_id>/publish", views.publish_page, name="publish"),
    path("bin", views.bin_page, name="bin"),
    path("storage", views.storage_page, name="storage"),
    path("rigs/<int:rig_id>/quality", views.quality_page, name="quality"),
    path("shared/<slug:token>", public.shared, name="shared"),
    path("shared/<slug:token>/manifest.sha256", public.manifest),
    path("shared/<slug:token>/runs/<int:number>.sha256", public.run_manifest),
    path("shared/<slug:token>/sealed.zip", public.sealed_files),
    path("shared/<slug:token>/all.zip", public.all_files, name="shared-all"),
    path("shared/<slug:token>/<int:run_id>.zip", public.all_files, name="shared-all"),
    path("shared/<slug:token>/<int:run_id>.png", public.thumbnail, name="shared-thumbnail"),
    path("shared/<slug:token>/<int:run_id>", public.shared, name="shared-run"),
    path("shared/<slug:token>/<int:run_id>/<path:name>", public.shared_file, name="shared-file"),
]
