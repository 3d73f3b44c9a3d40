# yaml-language-server: $schema=./tasteloop.schema.json
# Runs the loop on your tasks. Keys are read from OPENAI_API_KEY and ANTHROPIC_API_KEY.

models:
  gpt: { provider: openai, model: gpt-5.5 }
  mini: { provider: openai, model: gpt-5.4-mini }
  sonnet: { provider: anthropic, model: claude-sonnet-5 }
  base: { provider: local, model: ibm-granite/granite-4.0-350m } # for real work, the largest that your GPU can train

roles:
  agent: mini # attempts the tasks
  generator: gpt # reads the runs and proposes forks
  judges: [mini, sonnet] # cheapest first; best with four models, none of them the generator
  student: base # is trained

tasks: ./tasks # folders in Harbor's layout

workers:
  roles: [train] # needs TASTELOOP_DATABASE_URL; with [], the student is trained here

budget:
  usd: 25 # all that this project may spend
