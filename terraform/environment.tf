# Each function is given only the settings that it reads. The module drops those that are null or empty.
locals {
  # Cloud Run's URL is known before the service exists, which is what lets one apply be enough.
  urls = {
    for name in ["mcp", "oauth"] : name => "https://onenote-${name}-${data.google_project.this.number}.${var.region}.run.app"
  }

  store_settings = {
    GOOGLE_CLOUD_PROJECT = var.project_id
    FIRESTORE_DATABASE   = local.database
    MIRROR_ROOT_DOC      = var.mirror_root_doc
  }

  sign_in_settings = {
    ONENOTE_CLIENT_ID     = trimspace(var.onenote_client_id)
    ONENOTE_AUTHORITY     = var.onenote_authority
    ONENOTE_LOCATIONS     = join(",", var.onenote_locations)
    ONENOTE_READ_ONLY     = var.onenote_read_only
    ONENOTE_TIME_ZONE     = var.onenote_time_zone
    GRAPH_BASE_URL        = var.graph_base_url
    GRAPH_TIMEOUT_SECONDS = var.graph_timeout_seconds
    FIRESTORE_CACHE_DOC   = var.firestore_cache_doc
  }

  mirror_settings = merge(local.store_settings, local.sign_in_settings, {
    GRAPH_REQUESTS_PER_HOUR    = var.graph_requests_per_hour
    GRAPH_REQUESTS_PER_MINUTE  = var.graph_requests_per_minute
    MIRROR_BUCKET              = google_storage_bucket.mirror.name
    MIRROR_NOTEBOOKS           = join(",", var.mirror_notebooks)
    MIRROR_FROZEN_NOTEBOOKS    = join(",", var.mirror_frozen_notebooks)
    MIRROR_READ_ENABLED        = var.mirror_read_enabled
    MIRROR_MAX_AGE_SECONDS     = var.mirror_max_age_seconds
    MIRROR_HISTORY_DAYS        = var.mirror_history_days
    MIRROR_SYNC_REQUEST_BUDGET = var.mirror_sync_request_budget

    MIRROR_SECTION_FILES            = var.mirror_section_files
    MIRROR_SECTION_FILE_MAX_MB      = var.mirror_section_file_max_mb
    MIRROR_SECTION_FILES_MB_PER_DAY = var.mirror_section_files_mb_per_day
  })

  http_settings = merge(var.mcp_settings, {
    MCP_PUBLIC_URL = local.urls.mcp
    MCP_OAUTH_URL  = local.urls.oauth
  })

  identity_settings = var.auth == null ? {} : {
    AUTH_ISSUER           = var.auth.issuer
    AUTH_JWKS_URL         = var.auth.jwks_url
    AUTH_AUDIENCE         = var.auth.audience
    AUTH_ALLOWED_SUBJECTS = join(",", var.auth.allowed_subjects)
  }
}
