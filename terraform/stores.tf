locals {
  database = var.create_firestore_database ? google_firestore_database.this[0].name : var.firestore_database

  # The collections of lib/platform/paths.ts. Field settings apply to every collection of the same name in the database.
  expiring_collections = ["attempts", "grants", "leases", "pageWrites", "quotas"]
  collections = concat(
    local.expiring_collections,
    ["accounts", "graph", "history", "moves", "secrets", "spaces", "status", "transcriptLog", "transcripts", "unusableAnswers"],
    [for path in [var.mirror_root_doc, var.firestore_cache_doc] : split("/", path)[0]],
  )
}

resource "google_firestore_database" "this" {
  count                             = var.create_firestore_database ? 1 : 0
  name                              = var.firestore_database
  location_id                       = var.region
  type                              = "FIRESTORE_NATIVE"
  point_in_time_recovery_enablement = "POINT_IN_TIME_RECOVERY_ENABLED"
  delete_protection_state           = var.deletion_protection ? "DELETE_PROTECTION_ENABLED" : "DELETE_PROTECTION_DISABLED"
  deletion_policy                   = var.deletion_protection ? "ABANDON" : "DELETE"
  depends_on                        = [google_project_service.api]
}

# Documents are read by id or listed in order of id, so the code needs no index at all.
resource "google_firestore_field" "unindexed" {
  for_each   = toset(local.collections)
  database   = local.database
  collection = each.key
  field      = "json"
  index_config {}

  # This takes minutes, and the functions wait for it. New APIs, accounts, grants and metrics need that time to take effect.
  depends_on = [
    google_artifact_registry_repository_iam_member.build_images,
    google_project_iam_member.build_logs,
    google_project_iam_member.build_sources,
    google_project_iam_member.eventarc,
    google_service_account.scheduler,
    google_logging_metric.event,
    module.mcp.identity,
    module.oauth.identity,
    module.keepalive.identity,
    module.sync.identity,
    module.sweep.identity,
    module.render_ink.identity,
  ]
}

resource "google_firestore_field" "expiry" {
  for_each   = toset(local.expiring_collections)
  database   = local.database
  collection = each.key
  field      = "expiresAt"
  ttl_config {}
  index_config {}
  depends_on = [google_project_service.api]
}

# Everything here can be fetched again, so nothing deleted is kept or paid for.
resource "google_storage_bucket" "mirror" {
  name                        = "${var.project_id}-onenote-mirror"
  location                    = var.region
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  force_destroy               = true
  soft_delete_policy {
    retention_duration_seconds = 0
  }
  depends_on = [google_project_service.api]
}

resource "google_pubsub_topic" "this" {
  for_each   = toset(["sync", "sweep", "render-ink"])
  name       = "onenote-${each.key}"
  depends_on = [google_project_service.api]
}
