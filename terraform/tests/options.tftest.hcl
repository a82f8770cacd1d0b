mock_provider "google" {
  source = "./tests/google"
}

variables {
  project_id        = "demo-notes"
  onenote_client_id = "11111111-2222-3333-4444-555555555555"
}

run "every_option" {
  variables {
    create_firestore_database  = false
    firestore_database         = "existing"
    alert_email                = "owner@example.com"
    schedules                  = { sync = "0 * * * *" }
    time_zone                  = "Europe/Berlin"
    secret_versions            = { passphrase = 2 }
    onenote_authority          = "https://login.example/tenant"
    onenote_locations          = ["me", "sites/host.example,1,2"]
    onenote_time_zone          = "Europe/Berlin"
    onenote_read_only          = true
    graph_base_url             = "https://graph.example/v1.0"
    graph_requests_per_hour    = 300
    graph_requests_per_minute  = 60
    graph_timeout_seconds      = 30
    mirror_notebooks           = ["Work", "Zoë's $notes"]
    mirror_frozen_notebooks    = ["2019"]
    mirror_read_enabled        = false
    mirror_max_age_seconds     = 0
    mirror_history_days        = 7
    mirror_sync_request_budget = 50

    mirror_section_files            = true
    mirror_section_file_max_mb      = 200
    mirror_section_files_mb_per_day = 2000

    mirror_root_doc     = "notes/mine"
    firestore_cache_doc = "notes/sign-in"
    mcp_oauth_client_id = "my-client"
    mcp_settings        = { MCP_IMAGE_BUDGET_TILES = 2 }
  }

  assert {
    condition     = length(google_firestore_database.this) == 0 && alltrue([for field in google_firestore_field.expiry : field.database == "existing"])
    error_message = "An existing database is used, not created."
  }
  assert {
    condition     = alltrue([for policy in concat(values(google_monitoring_alert_policy.event), [google_monitoring_alert_policy.stalled]) : length(policy.notification_channels) == 1])
    error_message = "Every alert goes to the email address."
  }
  assert {
    condition     = google_cloud_scheduler_job.publish["sync"].schedule == "0 * * * *" && google_cloud_scheduler_job.publish["sweep"].time_zone == "Europe/Berlin"
    error_message = "Schedules and their time zone are variables."
  }
  assert {
    condition     = { for name, version in google_secret_manager_secret_version.this : name => version.secret_data_wo_version if version.secret_data_wo_version != 1 } == { passphrase = 2 }
    error_message = "One secret rotates without the others."
  }
  assert {
    condition     = contains(module.oauth.grants, "roles/secretmanager.secretAccessor onenote-client-secret") && output.client_secret_command != null
    error_message = "A pre-registered client gets a generated secret."
  }
}

run "an_outside_identity_provider_closes_oauth" {
  state_key = "outside"
  variables {
    auth = { issuer = "https://id.example", jwks_url = "https://id.example/keys", audience = "notes", allowed_subjects = ["me"] }
  }
  assert {
    condition     = length(module.oauth.invokers) == 0 && length(module.mcp.function.service_config[0].secret_environment_variables) == 0
    error_message = "With an outside provider nobody may call oauth, and mcp needs no signing key."
  }
}

run "bad_variables_fail_at_plan_time" {
  command   = plan
  state_key = "bad"
  variables {
    project_id              = "My Notes"
    onenote_client_id       = "a client secret"
    region                  = "us-central1-a"
    schedules               = { sweep = "nightly" }
    time_zone               = "+02:00"
    alert_email             = "nobody"
    graph_base_url          = "http://graph.example"
    graph_requests_per_hour = 0
    mirror_notebooks        = ["Work, Home"]
    mcp_settings            = { MCP_OWNER_PASSPHRASE = "in the state" }
  }
  expect_failures = [
    var.project_id, var.onenote_client_id, var.region, var.schedules, var.time_zone, var.alert_email,
    var.graph_base_url, var.graph_requests_per_hour, var.mirror_notebooks, var.mcp_settings,
  ]
}

run "a_missing_bundle_fails_at_plan_time" {
  command = plan
  module {
    source = "./modules/function"
  }
  variables {
    platform    = { project_id = "demo-notes", region = "r", database = "d", bundles = "unbuilt", source_bucket = "b", repository = "r", build_account = "a" }
    name        = "mcp"
    entry_point = "mcp"
    limits      = { memory = "1Gi", concurrency = 1, timeout_seconds = 60, instances = 1 }
    environment = {}
  }
  expect_failures = [google_storage_bucket_object.bundle]
}
