locals {
  topics = { for name, topic in google_pubsub_topic.this : name => topic.id }

  platform = {
    project_id    = var.project_id
    region        = var.region
    database      = local.database
    bundles       = "${path.module}/../dist/functions"
    source_bucket = google_storage_bucket.source.name
    repository    = google_artifact_registry_repository.images.id
    build_account = google_service_account.build.name
  }
}

module "mcp" {
  source       = "./modules/function"
  platform     = local.platform
  name         = "mcp"
  entry_point  = "mcp"
  invokers     = { everyone = "allUsers" }
  limits       = { memory = "2Gi", concurrency = 16, timeout_seconds = 300, instances = 2 }
  environment  = merge(local.mirror_settings, local.http_settings, local.identity_settings)
  secrets      = var.auth == null ? { MCP_TOKEN_SIGNING_KEY = local.secrets.signing_key } : {}
  buckets      = { mirror = google_storage_bucket.mirror.name }
  publishes    = { sync = local.topics.sync }
  create_after = module.keepalive.url
}

# Wrong guesses at the passphrase wait in line. High concurrency keeps them from crowding out other requests.
module "oauth" {
  source      = "./modules/function"
  platform    = local.platform
  name        = "oauth"
  entry_point = "oauth"
  invokers    = var.auth == null ? { everyone = "allUsers" } : {}
  limits      = { memory = "512Mi", concurrency = 1000, timeout_seconds = 30, instances = 1 }
  environment = merge(local.store_settings, local.http_settings, { MCP_OAUTH_CLIENT_ID = var.mcp_oauth_client_id })
  secrets = merge(
    { MCP_TOKEN_SIGNING_KEY = local.secrets.signing_key, MCP_OWNER_PASSPHRASE = local.secrets.passphrase },
    var.mcp_oauth_client_id == null ? {} : { MCP_OAUTH_CLIENT_SECRET = local.secrets.client_secret },
  )
  create_after = module.keepalive.url
}

# Functions created at once in a new region race to make Google's source bucket, and the losers fail. This one goes
# first, and the others wait for it.
module "keepalive" {
  source       = "./modules/function"
  platform     = local.platform
  name         = "keepalive"
  entry_point  = "keepalive"
  invokers     = { scheduler = "serviceAccount:${google_service_account.scheduler.email}" }
  limits       = { memory = "512Mi", concurrency = 1, timeout_seconds = 120, instances = 1 }
  environment  = merge(local.store_settings, local.sign_in_settings)
  create_after = google_firestore_field.unindexed
}

# Pub/Sub redelivers during a long run. Concurrency lets the duplicate find the lease taken and be acknowledged.
module "sync" {
  source       = "./modules/function"
  platform     = local.platform
  name         = "sync"
  entry_point  = "sync"
  trigger      = { topic = local.topics.sync }
  limits       = { memory = "2Gi", concurrency = 4, timeout_seconds = 540, instances = 1 }
  environment  = local.mirror_settings
  buckets      = { mirror = google_storage_bucket.mirror.name }
  publishes    = { sync = local.topics.sync, render-ink = local.topics.render-ink }
  create_after = module.keepalive.url
}

module "sweep" {
  source       = "./modules/function"
  platform     = local.platform
  name         = "sweep"
  entry_point  = "sweep"
  trigger      = { topic = local.topics.sweep }
  limits       = { memory = "2Gi", concurrency = 4, timeout_seconds = 540, instances = 1 }
  environment  = local.mirror_settings
  buckets      = { mirror = google_storage_bucket.mirror.name }
  publishes    = local.topics
  create_after = module.keepalive.url
}

module "render_ink" {
  source         = "./modules/function"
  platform       = local.platform
  name           = "render-ink"
  entry_point    = "renderInk"
  trigger        = { topic = local.topics.render-ink }
  limits         = { memory = "1Gi", concurrency = 1, timeout_seconds = 120, instances = 3 }
  environment    = merge(local.store_settings, { MIRROR_BUCKET = google_storage_bucket.mirror.name })
  firestore_role = "roles/datastore.viewer"
  buckets        = { mirror = google_storage_bucket.mirror.name }
  create_after   = module.keepalive.url
}
