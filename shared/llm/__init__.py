"""One interface over every model provider: strict JSON, deadlines and metered cost."""

from shared.llm.lazy_exports import import_lazily

import_lazily("anthropic", "openai")
