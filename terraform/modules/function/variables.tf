variable "platform" {
  description = "What all the functions share."
  type = object({
    project_id    = string
    region        = string
    database      = string
    bundles       = string
    source_bucket = string
    repository    = string
    build_account = string
  })
}

variable "name" {
  description = "The function's file in functions/, without its extension."
  type        = string
}

variable "entry_point" {
  description = "The name under which that file registers its handler."
  type        = string
}

variable "limits" {
  description = "The size of an instance, and how many may run."
  type        = object({ memory = string, concurrency = number, timeout_seconds = number, instances = number })
  validation {
    condition     = var.limits.timeout_seconds <= 540
    error_message = "Type a timeout of 540 seconds or less, the most that an event function may have."
  }
}

variable "environment" {
  description = "Settings by name. Null and empty ones are left out."
  type        = map(string)
}

variable "secrets" {
  description = "Secret settings by name. The function may read these secrets and no others."
  type        = map(object({ secret = string, version = string }))
  default     = {}
}

variable "trigger" {
  description = "The Pub/Sub topic that runs the function. Without one it answers HTTP."
  type        = object({ topic = string })
  default     = null
}

variable "invokers" {
  description = "Who may call it over HTTP. Only allUsers opens it to the internet."
  type        = map(string)
  default     = {}
}

variable "firestore_role" {
  description = "Its role on the database."
  type        = string
  default     = "roles/datastore.user"
}

variable "buckets" {
  description = "The buckets whose objects it reads and writes."
  type        = map(string)
  default     = {}
}

variable "publishes" {
  description = "The topics that it publishes to."
  type        = map(string)
  default     = {}
}

variable "create_after" {
  description = "What the function must wait for. The module's own depends_on would also hold back its account and grants."
  type        = any
  default     = null
}
