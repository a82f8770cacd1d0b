locals {
  member = "serviceAccount:${google_service_account.this.email}"
}

resource "google_service_account" "this" {
  account_id   = "onenote-${var.name}"
  display_name = "Runs the onenote-mcp ${var.name} function"

  # The platform exists only once the project's APIs are on.
  depends_on = [var.platform]
}

# A database is the smallest thing that a Firestore role can cover.
resource "google_project_iam_member" "firestore" {
  project = var.platform.project_id
  role    = var.firestore_role
  member  = local.member

  condition {
    title      = "one-database"
    expression = "resource.name == \"projects/${var.platform.project_id}/databases/${var.platform.database}\""
  }
}

resource "google_storage_bucket_iam_member" "bucket" {
  for_each = var.buckets
  bucket   = each.value
  role     = "roles/storage.objectUser"
  member   = local.member
}

resource "google_pubsub_topic_iam_member" "publisher" {
  for_each = var.publishes
  topic    = each.value
  role     = "roles/pubsub.publisher"
  member   = local.member
}

resource "google_secret_manager_secret_iam_member" "secret" {
  for_each  = var.secrets
  secret_id = each.value.secret
  role      = "roles/secretmanager.secretAccessor"
  member    = local.member
}

# Calls are checked on the Cloud Run service behind the function, whose policy goes when the function is replaced.
resource "google_cloud_run_v2_service_iam_member" "invoker" {
  for_each = merge(var.invokers, var.trigger == null ? {} : { trigger = local.member })
  name     = google_cloudfunctions2_function.this.name
  location = var.platform.region
  role     = "roles/run.invoker"
  member   = each.value

  lifecycle {
    replace_triggered_by = [google_cloudfunctions2_function.this.id]
  }
}
