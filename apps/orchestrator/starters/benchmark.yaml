# yaml-language-server: $schema=./tasteloop.schema.json
# Makes a benchmark from runs that you have. Keys are read from OPENAI_API_KEY and ANTHROPIC_API_KEY.

models:
  gpt: { provider: openai, model: gpt-5.5 }
  mini: { provider: openai, model: gpt-5.4-mini }
  sonnet: { provider: anthropic, model: claude-sonnet-5 }

roles:
  generator: gpt # reads the runs and proposes forks
  judges: [mini, sonnet] # cheapest first; best with four models, none of them the generator

budget:
  usd: 25 # all that this project may spend
