import { loadSettings, type Settings, type SettingsCheck } from '../../lib/platform/settings.ts';

/** The environment's settings. `--project` moves all state to that Google Cloud project, under Terraform's names. */
export function commandSettings({ project }: { project?: string }, ...checks: SettingsCheck[]): Settings {
  const { ONENOTE_FOLDER: _, ...env } = process.env;
  if (!project?.trim()) return loadSettings(env, ...checks);
  const MIRROR_BUCKET = env.MIRROR_BUCKET?.trim() || `${project.trim()}-onenote-mirror`;
  return loadSettings({ ...env, GOOGLE_CLOUD_PROJECT: project, MIRROR_BUCKET }, ...checks);
}
