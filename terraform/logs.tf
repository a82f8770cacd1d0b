# Anyone can send requests to the two public functions, and storing a log of each would cost more than refusing it.
locals {
  public_logs = "resource.type=\"cloud_run_revision\" AND resource.labels.service_name=~\"^onenote-(mcp|oauth)$\""

  log_exclusions = {
    # Google's own line for each request. We log our own, so only a server fault adds anything.
    front-end    = "httpRequest.status<500"
    anonymous    = "jsonPayload.event=\"request\" AND NOT jsonPayload.subject:*"
    rate-limited = "jsonPayload.event=\"request\" AND jsonPayload.status=429"
    refused      = "jsonPayload.event=~\"^(consent|subject)-refused$\""
  }
}

resource "google_logging_project_exclusion" "flood" {
  for_each   = local.log_exclusions
  name       = "onenote-${each.key}"
  filter     = "${local.public_logs} AND ${each.value}"
  disabled   = var.log_refused_requests
  depends_on = [google_project_service.api]
}
