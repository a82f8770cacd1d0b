output "url" {
  description = "The URL of the Cloud Run service behind the function."
  value       = google_cloudfunctions2_function.this.service_config[0].uri
}

output "function" {
  description = "The function resource."
  value       = google_cloudfunctions2_function.this
}

output "invokers" {
  description = "Who may run it."
  value       = toset([for grant in google_cloud_run_v2_service_iam_member.invoker : "${grant.role} ${grant.member}"])
}

output "grants" {
  description = "Each role that its account holds, and on what."
  value = toset(concat(
    [google_project_iam_member.firestore.role],
    [for grant in google_storage_bucket_iam_member.bucket : "${grant.role} ${grant.bucket}"],
    [for grant in google_pubsub_topic_iam_member.publisher : "${grant.role} ${basename(grant.topic)}"],
    [for grant in google_secret_manager_secret_iam_member.secret : "${grant.role} ${basename(grant.secret_id)}"],
  ))
}

output "identity" {
  description = "Its account, known once the account holds its roles."
  value       = google_service_account.this.email
  depends_on = [
    google_project_iam_member.firestore,
    google_storage_bucket_iam_member.bucket,
    google_pubsub_topic_iam_member.publisher,
    google_secret_manager_secret_iam_member.secret,
  ]
}
