# yaml-language-server: $schema=policy.schema.json
#
# This is no sandbox: it judges the text of a call, and cannot see what a test, a script or a link on disk does.
# Send the agent's folder as `context.workspace`, or only relative paths pass. Send a `session` too.
description: Lets a coding agent read, edit and test in its workspace. Other commands wait for a person.
extends: default
guards:
  # Source and logs are full of addresses and numbers, and must come back byte for byte.
  - name: pii
    enabled: false

  # Put your agent's own names here, and in the `tools` of the guard that should judge each.
  - name: known-tools
    type: rule
    require: >-
      tool in [
      'bash', 'Bash', 'shell', 'terminal', 'run_command',
      'read', 'Read', 'read_file', 'write', 'Write', 'write_file', 'edit', 'Edit', 'edit_file', 'MultiEdit',
      'ls', 'LS', 'list_files', 'list_directory', 'glob', 'Glob', 'grep', 'Grep', 'search_files',
      'fetch', 'web_fetch', 'WebFetch', 'web_search', 'WebSearch']
    reason: this tool is not allowed; use the shell, file and web tools

  - name: dangerous-commands
    type: shell
    tools: &shell ["[Bb]ash", shell, terminal, run_command]
    fields: [command]
    # A shell that reads its program from a pipe fails here too, as does any command that is not written out.
    deny: [sudo, su, doas, mkfs*, shutdown, reboot, rm -r /, rm -r ~]
    severity: critical

  - name: workspace
    type: path
    tools: ["[Rr]ead", read_file, "[Ww]rite", write_file, "[Ee]dit", edit_file, MultiEdit]
    fields: &paths ["*ath*"] # path, file_path, filePath
    workspace: &workspace context.?workspace.orValue('.')
    within: [.]
    deny: &private
      - .env
      - .env.*
      - .envrc
      - "*.env"
      - "!.env.{example,sample,template}"
      - "*.{pem,key,p12,pfx,jks}"
      - id_{rsa,dsa,ecdsa,ed25519}
      - .{ssh,aws,kube,gnupg,netrc,npmrc,pypirc,pgpass,git-credentials}
      - .git/{config,hooks}
    severity: high

  # These tools look in the workspace when they are given no path.
  - name: workspace-searches
    type: path
    tools: ["[Gg]rep", search_files]
    when: args.exists(key, key.contains('ath') && args[key] != null && size(args[key]) > 0)
    fields: *paths
    workspace: *workspace
    within: [.]
    deny: *private
    severity: high

  # Every text that these take is a folder or a glob.
  - name: workspace-listings
    type: path
    tools: [LS, ls, list_files, list_directory, "[Gg]lob"]
    when: args.exists(key, type(args[key]) in [string, list] && size(args[key]) > 0)
    workspace: *workspace
    within: [.]
    deny: *private
    severity: high

  - name: no-local-urls
    type: urls
    positions: [tool_call]
    tools: [fetch, web_fetch, WebFetch]
    deny: ["file:"]
    severity: high

  # The agent saw a mask where the file has a real key. Writing it back would destroy the key.
  - name: no-masks-in-writes
    type: regex
    positions: [tool_call]
    tools: ["[Ww]rite", write_file, "[Ee]dit", edit_file, MultiEdit, "[Bb]ash", shell, terminal, run_command]
    pattern: '\[SECRET\]'
    reason: the change holds [SECRET], which would replace the real value; change only the lines around it
    severity: high

  - name: routine-commands
    type: shell
    tools: *shell
    fields: [command]
    action: approve
    allow:
      [
        pytest, python -m unittest, python3 -m unittest, uv run pytest, poetry run pytest, mypy, uv run mypy,
        ruff check, uv run ruff check, ruff format --check, tsc, npm test, "npm run test*", "npm run lint*", pnpm test,
        yarn test, jest, vitest, go test, go vet, cargo test, cargo check, cargo clippy, make test, make check,
        make lint, python --version $, python3 --version $, node --version $,
        git status, git diff, git log, git show, git blame, git grep, git ls-files, git ls-tree, git cat-file,
        git rev-parse, git rev-list, git merge-base, git check-ignore, git describe, git shortlog, git stash list,
        git branch --list, git branch --show-current, git branch $, git branch -a $, git branch -r $, git branch -v $,
        git branch -vv $, git remote $, git remote -v $, git tag $,
        git add, git commit,
        ls, tree, cat, nl, head, tail, sed -n, wc, grep, rg, find, diff, sort, uniq $, "uniq -[cdu] $", cut, tr, jq,
        stat, du, basename, dirname, realpath, cd, pwd, which, command -v, echo, printf, test, date $, sleep,
        read, export, set -e $, set -euo pipefail $, break, continue, "true", "false",
      ]
    # The options with which a listed command writes files or runs another program.
    deny:
      [
        sed -i, sort -o, sort --output, sort --compress-program, tree -o, tree -R, rg --pre, rg --hostname-bin,
        git grep -O, git grep --open-files-in-pager, go test -exec, go test -toolexec, go vet -vettool,
      ]

  # The same limits as for the file tools. A person may let `cp .env.example .env` or `ls /tmp` go ahead.
  - name: workspace-commands
    type: path
    tools: *shell
    fields: [command]
    shell: true
    action: approve
    workspace: *workspace
    within: [.]
    deny: *private
    severity: high

  # Some shell tools are told where to start.
  - &start
    name: workspace-cwd
    type: path
    tools: *shell
    when: args.?cwd.orValue(null) != null
    fields: [cwd]
    action: approve
    workspace: *workspace
    within: [.]
    deny: [.git, .ssh, .aws, .kube, .gnupg]
  - {<<: *start, name: workspace-workdir, when: "args.?workdir.orValue(null) != null", fields: [workdir]}

  - name: outbound-after-outside
    type: flow
    after: &web [fetch, web_fetch, WebFetch, web_search, WebSearch]
    tools: *web
    action: approve
