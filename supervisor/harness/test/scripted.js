import { PROPOSAL, completed } from './fixtures.js'

/**
 * Registers a model that knows only what a real one would: the text of its tool results. It analyses,
 * proposes, and then follows each "Next:" line to the end. It arms a Goal at its first step and
 * completes it at its last, since an armed Goal would start further rounds.
 */
export function registerScriptedModel(ctx, LlmAdapter) {
  ctx.llm.registerAdapter(['scripted'], new class extends LlmAdapter {
    async* stream({ sessionId, messages }) {
      const agent = ctx.agents.get(sessionId)
      const goal = ctx.goals.get(agent) ?? ctx.goals.create(agent, { objective: 'Mend the greeting' })
      const results = messages.flatMap(({ content }) => content.filter((block) => block.type === 'tool-result'))
      const call = nextCall(results.map(({ content }) => content[0].text))
      if (!call) ctx.goals.complete(agent, goal)

      const block = call
        ? { type: 'tool-call', id: `call-${results.length}`, name: call[0], arguments: JSON.stringify(call[1]) }
        : { type: 'text', text: 'Done.' }
      yield { type: 'block-start', index: 0, blockType: block.type }
      yield { type: 'block-end', index: 0, block }
      yield { type: 'finish', reason: { kind: call ? 'tool-calls' : 'stop' } }
    }
  }())
}

function nextCall(texts) {
  if (texts.length === 0) return ['repo_atlas_analyze', { start: 'direct' }]
  if (texts.length === 1) return ['repo_atlas_change_proposal', { ...PROPOSAL, sessionId: /session-\w+/.exec(texts[0])?.[0] }]
  const next = /^Next: (.*)$/m.exec(texts.at(-1))
  return next && !/^Refused/m.test(texts.at(-1)) && ['repo_atlas_change_proposal', completed(JSON.parse(next[1]))]
}
