# The settings of docs/settings.md. One that is left out keeps the default in the code.

variable "onenote_authority" {
  description = "The Microsoft sign-in authority, for a single-tenant registration."
  type        = string
  default     = null
  validation {
    condition     = var.onenote_authority == null || can(regex("^https://[^/\\s]+", var.onenote_authority))
    error_message = "Type a URL such as https://login.microsoftonline.com/TENANT_ID."
  }
}

variable "onenote_locations" {
  description = "Whose notebooks are served."
  type        = list(string)
  default     = []
  validation {
    condition     = alltrue([for location in var.onenote_locations : can(regex("^(me|users/[\\w.'!#^~@+-]+|(sites|groups)/[\\w.,-]+)$", location))])
    error_message = "Type each location as me, users/ID, sites/ID or groups/ID."
  }
}

variable "onenote_read_only" {
  description = "Hides and refuses the tools that write to OneNote."
  type        = bool
  default     = null
}

variable "onenote_time_zone" {
  description = "What \"today\" and a bare date mean. The default is the zone of the machine that ran bootstrap."
  type        = string
  default     = null
  validation {
    condition     = var.onenote_time_zone == null || can(regex("^[\\w/:+-]+$", var.onenote_time_zone))
    error_message = "Type a time zone such as Europe/Berlin."
  }
}

variable "graph_base_url" {
  description = "Microsoft Graph in a national cloud."
  type        = string
  default     = null
  validation {
    condition     = var.graph_base_url == null || can(regex("^https://[^/\\s]+", var.graph_base_url))
    error_message = "Type an HTTPS URL that ends in /v1.0."
  }
}

variable "graph_requests_per_hour" {
  description = "The hourly limit on requests to Microsoft."
  type        = number
  default     = null
  validation {
    condition     = coalesce(var.graph_requests_per_hour, 1) > 0
    error_message = "Type a number above 0."
  }
}

variable "graph_requests_per_minute" {
  description = "The limit on requests to Microsoft in a minute."
  type        = number
  default     = null
  validation {
    condition     = coalesce(var.graph_requests_per_minute, 1) > 0
    error_message = "Type a number above 0."
  }
}

variable "graph_timeout_seconds" {
  description = "The longest silence to wait through from Microsoft."
  type        = number
  default     = null
  validation {
    condition     = coalesce(var.graph_timeout_seconds, 1) > 0
    error_message = "Type a number above 0."
  }
}

variable "mirror_notebooks" {
  description = "Names or ids of the notebooks whose pages are mirrored. Empty means all."
  type        = list(string)
  default     = []
  validation {
    condition     = !strcontains(join("", var.mirror_notebooks), ",")
    error_message = "Type one notebook to an entry. For a name with a comma, use the notebook's id."
  }
}

variable "mirror_frozen_notebooks" {
  description = "Names or ids of notebooks that are filled once and then left alone."
  type        = list(string)
  default     = []
  validation {
    condition     = !strcontains(join("", var.mirror_frozen_notebooks), ",")
    error_message = "Type one notebook to an entry. For a name with a comma, use the notebook's id."
  }
}

variable "mirror_read_enabled" {
  description = "False answers everything from Microsoft."
  type        = bool
  default     = null
}

variable "mirror_max_age_seconds" {
  description = "How long a check against OneNote holds."
  type        = number
  default     = null
  validation {
    condition     = coalesce(var.mirror_max_age_seconds, 0) >= 0
    error_message = "Type 0 or more seconds."
  }
}

variable "mirror_history_days" {
  description = "How long earlier versions of a page are kept, and changes can be undone. 0 keeps none."
  type        = number
  default     = null
  validation {
    condition     = coalesce(var.mirror_history_days, 0) >= 0
    error_message = "Type 0 or more days."
  }
}

variable "mirror_sync_request_budget" {
  description = "Requests in one scheduled sync."
  type        = number
  default     = null
  validation {
    condition     = coalesce(var.mirror_sync_request_budget, 1) > 0
    error_message = "Type a number above 0."
  }
}

variable "mirror_section_files" {
  description = "Whether sync reads section files through the drive API. The default is true after bootstrap --files."
  type        = bool
  default     = null
}

variable "mirror_section_file_max_mb" {
  description = "A larger section file is skipped. A function holds the file in memory while it reads it."
  type        = number
  default     = null
  validation {
    condition     = coalesce(var.mirror_section_file_max_mb, 1) > 0 && coalesce(var.mirror_section_file_max_mb, 1) <= 1000
    error_message = "Type a number above 0 and at most 1000."
  }
}

variable "mirror_section_files_mb_per_day" {
  description = "What may be downloaded of section files in a day."
  type        = number
  default     = null
  validation {
    condition     = coalesce(var.mirror_section_files_mb_per_day, 1) > 0
    error_message = "Type a number above 0."
  }
}

variable "mirror_root_doc" {
  description = "The Firestore document under which the mirror, grants and transcripts live."
  type        = string
  default     = "onenoteMirror/default"
  validation {
    condition     = can(regex("^[^/]+/[^/]+$", var.mirror_root_doc))
    error_message = "Type a document path: collection/name."
  }
}

variable "firestore_cache_doc" {
  description = "The Firestore document that holds the Microsoft sign-in."
  type        = string
  default     = "tokencache/msal"
  validation {
    condition     = can(regex("^[^/]+/[^/]+$", var.firestore_cache_doc))
    error_message = "Type a document path: collection/name."
  }
}

variable "mcp_oauth_client_id" {
  description = "The id of a pre-registered OAuth client. Its secret is generated."
  type        = string
  default     = null
  validation {
    condition     = var.mcp_oauth_client_id == null || can(regex("^\\S+$", var.mcp_oauth_client_id))
    error_message = "Type an id without spaces, or leave it out."
  }
}

variable "auth" {
  description = "An outside identity provider in place of the oauth function, which then stops being public."
  type = object({
    issuer           = string
    jwks_url         = string
    audience         = string
    allowed_subjects = list(string)
  })
  default = null
  validation {
    condition     = var.auth == null || try(startswith(var.auth.jwks_url, "https://") && length(var.auth.allowed_subjects) > 0, false)
    error_message = "Type an HTTPS jwks_url and at least one allowed subject."
  }
}

variable "mcp_settings" {
  description = "Further MCP_ settings by name: image budget, rate limits, token lifetimes, redirect hosts."
  type        = map(string)
  default     = {}
  validation {
    condition     = alltrue([for name in keys(var.mcp_settings) : can(regex("^MCP_", name)) && !can(regex("_(KEY|PASSPHRASE|SECRET|URL|CLIENT_ID)$", name))])
    error_message = "Type settings that begin with MCP_. Secrets and the two URLs are generated, and cannot be set here."
  }
}
