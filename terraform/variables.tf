variable "project_id" {
  description = "A Google Cloud project with billing enabled."
  type        = string
  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{4,28}[a-z0-9]$", var.project_id))
    error_message = "Type the project's id, such as my-notes-123456, not its name or number. `gcloud projects list` shows it."
  }
}

variable "onenote_client_id" {
  description = "The Application (client) ID of the Entra app registration."
  type        = string
  validation {
    condition     = can(regex("^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$", trimspace(var.onenote_client_id)))
    error_message = "Type the Application (client) ID from the registration's Overview page. It is a GUID."
  }
}

variable "region" {
  description = "Where everything runs and is stored. Choose it before the first apply: a database cannot move."
  type        = string
  default     = "us-central1"
  validation {
    condition     = can(regex("^[a-z]+-[a-z]+[0-9]+$", var.region))
    error_message = "Type a region such as europe-west1, not a zone or a multi-region."
  }
}

variable "firestore_database" {
  description = "The Firestore database's id."
  type        = string
  default     = "(default)"
  validation {
    condition     = can(regex("^(\\(default\\)|[a-z][a-z0-9-]{2,61}[a-z0-9])$", var.firestore_database))
    error_message = "Type (default), or an id of 4 to 63 lower-case letters, digits and hyphens."
  }
}

variable "create_firestore_database" {
  description = "False uses an existing Native-mode database."
  type        = bool
  default     = true
}

variable "deletion_protection" {
  description = "Protects the database, which holds the sign-in and the transcripts. Apply false before a full teardown."
  type        = bool
  default     = true
}

variable "schedules" {
  description = "When each job runs, in cron form."
  type = object({
    sync      = optional(string, "*/15 * * * *")
    sweep     = optional(string, "7 3 * * *")
    keepalive = optional(string, "37 4 * * 1")
  })
  default = {}
  validation {
    condition     = alltrue([for schedule in values(var.schedules) : length(regexall("\\S+", schedule)) == 5])
    error_message = "Type each schedule as five cron fields, such as \"*/15 * * * *\"."
  }
}

variable "time_zone" {
  description = "The time zone of the schedules."
  type        = string
  default     = "Etc/UTC"
  validation {
    condition     = can(regex("^(UTC|[A-Z][A-Za-z]+(/[A-Za-z0-9_+-]+)+)$", var.time_zone))
    error_message = "Type a tz database name, such as Europe/Berlin."
  }
}

variable "alert_email" {
  description = "Where alerts are sent. Without it they show only in the console."
  type        = string
  default     = null
  validation {
    condition     = var.alert_email == null || can(regex("^[^@\\s,]+@[^@\\s,]+\\.[^@\\s,]+$", var.alert_email))
    error_message = "Type one email address, or leave alert_email out."
  }
}

variable "stall_alert_hours" {
  description = "Alert after this long with no healthy sync. Keep it above the longest gap in the sync schedule."
  type        = number
  default     = 6
  validation {
    condition     = contains(range(1, 24), var.stall_alert_hours)
    error_message = "Type a whole number of hours from 1 to 23."
  }
}

variable "secret_versions" {
  description = "Raise a number and apply to replace that secret with a new random one."
  type = object({
    signing_key   = optional(number, 1)
    passphrase    = optional(number, 1)
    client_secret = optional(number, 1)
  })
  default = {}
  validation {
    condition     = alltrue([for version in values(var.secret_versions) : version >= 1 && floor(version) == version])
    error_message = "Type whole numbers from 1 up."
  }
}

variable "log_refused_requests" {
  description = "Keeps the logs of refused and anonymous requests, to find out why a client cannot connect. A flood then costs more."
  type        = bool
  default     = false
}
