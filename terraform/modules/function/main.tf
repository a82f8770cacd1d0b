locals {
  bundle = "${var.platform.bundles}/${var.name}.zip"
}

# The hash in the name is what makes new code redeploy.
resource "google_storage_bucket_object" "bundle" {
  bucket = var.platform.source_bucket
  name   = "${var.name}-${try(filesha256(local.bundle), "missing")}.zip"
  source = local.bundle

  lifecycle {
    create_before_destroy = true
    precondition {
      condition     = fileexists(local.bundle)
      error_message = "The ${var.name} function has not been built. Run `npm run build`, then try again."
    }
  }
}

resource "google_cloudfunctions2_function" "this" {
  name     = "onenote-${var.name}"
  location = var.platform.region

  build_config {
    runtime           = "nodejs24"
    entry_point       = var.entry_point
    docker_repository = var.platform.repository
    service_account   = var.platform.build_account
    source {
      storage_source {
        bucket = google_storage_bucket_object.bundle.bucket
        object = google_storage_bucket_object.bundle.name
      }
    }
  }

  service_config {
    service_account_email = google_service_account.this.email
    ingress_settings      = contains(values(var.invokers), "allUsers") ? "ALLOW_ALL" : "ALLOW_INTERNAL_ONLY"
    environment_variables = { for name, value in var.environment : name => value if value != null && value != "" }

    # Concurrency above 1 needs a whole CPU, and a fraction of one only makes the same work last longer.
    available_cpu                    = "1"
    available_memory                 = var.limits.memory
    max_instance_request_concurrency = var.limits.concurrency
    timeout_seconds                  = var.limits.timeout_seconds
    min_instance_count               = 0
    max_instance_count               = var.limits.instances

    dynamic "secret_environment_variables" {
      for_each = var.secrets
      iterator = setting
      content {
        key        = setting.key
        project_id = var.platform.project_id
        secret     = setting.value.secret
        version    = setting.value.version
      }
    }
  }

  dynamic "event_trigger" {
    for_each = var.trigger[*]
    content {
      event_type            = "google.cloud.pubsub.topic.v1.messagePublished"
      pubsub_topic          = event_trigger.value.topic
      trigger_region        = var.platform.region
      service_account_email = google_service_account.this.email
      # Work still to do is in the store, and the next run finds it.
      retry_policy = "RETRY_POLICY_DO_NOT_RETRY"
    }
  }

  depends_on = [var.create_after]
}
