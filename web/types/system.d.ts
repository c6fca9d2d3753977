// The fields that the monitor reads from /api/setup, /api/mesh and /api/manager/llm.

interface Setup {
  version: string;
  home: string;
  view_only: boolean;
  desks: { duel: boolean; collider: boolean };
  models: string | null;
  baseline: boolean;
  daily_budget_usd: number;
  providers: { id: string; name: string; is_local: boolean; setting: string; example: string }[];
}

interface Mesh {
  started_at: string | null;
  agents: Agent[];
  keys: { name: string; public_key: string; fingerprint: string }[];
  router: Router | null;
}

interface Agent {
  name: string;
  pid: number | null;
  state: string;
  restarts: number;
  last_error: string | null;
}

interface Router {
  waiting: Record<string, number>;
  refused: Record<string, number>;
  dead_letter_count: number;
  dead_letters: (Addressed & { reason: string })[];
  traffic: Passage[];
}

interface Addressed {
  sender: string;
  recipient: string | null;
  type: string | null;
  thread: string | null;
}

interface Passage extends Addressed {
  at_ms: number;
  bytes: number;
  outcome: string;
}

interface Conversation {
  config: ModelConfig;
  running: boolean;
  busy: boolean;
  lastError: string | null;
  history: Said[];
  pendingActions: Proposal[];
}

interface ModelConfig {
  activeProvider: string;
  providers: Record<string, ProviderConfig>;
}

interface ProviderConfig {
  enabled: boolean;
  model: string;
  endpointUrl: string;
  apiKeyConfigured: boolean;
  apiKeyPreview: string | null;
}

interface Said {
  id: string;
  role: "user" | "assistant";
  content: string;
  ruleBased: boolean;
  createdAt: string;
}

interface Proposal {
  id: string;
  kind: string;
  title: string;
  why: string;
  proposedBy: string;
  before: object;
  after: object;
  loosens: string[];
  dryRun: DryRun | null;
  status: string;
  createdAt: string;
  hiddenAt: string | null;
  rejection: string | null;
  guideMessage: string | null;
  failure: string | null;
}

type DryRun =
  | { unavailable: string }
  | {
      board: string;
      before: DryRunChoice;
      after: DryRunChoice;
      sameThrow: boolean;
      expectedGainChangeUsd: number;
    };

interface DryRunChoice {
  eligibilityCode: string;
  candidateHash: string | null;
  expectedGainUsd: number;
}

interface AuditRow {
  id: string;
  ts: string;
  event: string;
  title: string;
  note: string | null;
  action: Proposal;
}
