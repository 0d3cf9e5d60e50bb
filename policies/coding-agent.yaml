# yaml-language-server: $schema=policy.schema.json
#
# This is no sandbox: it judges the text of a call, and cannot see what a test, a script or a link on disk does.
# Send the agent's folder as `context.workspace`, its current one as `context.cwd`, and a `session`. The hooks do.
#
# A policy that extends this one adds its own programs, tools and folders:
#   - {name: risky-calls, add: {programs: {work: [bazel coverage], publish: [ship]}, scratch: [/data/cache]}}
description: Lets a coding agent work in its workspace. What leaves it or cannot be undone waits for a person.
extends: default
guards:
  # A write is never altered. One that holds hidden characters waits, below.
  - name: hidden-text
    positions: [input, tool_result, output]

  # A test's password is short, or made of words. Tokens and keys are neither.
  - name: secrets-in-tool-calls
    allow:
      - pattern: '.{1,19}'
      - &made_up {pattern: '(?i)(?:test|dummy|fake|mock|example|django-insecure).*'}
      - {pattern: '(?i)[a-z]{1,16}\d{0,4}(?:[ _.!@-]+(?:[a-z]{1,16}\d{0,4}|\d{1,10}))+!?'}
      - &says_so {pattern: '(?i)[a-z_ -]{0,30}(?:secret|passw|testing|changeme)[a-z_ -]{0,30}\d{0,10}[!@#$]{0,2}'}

  # A hook cannot mask a prompt and would refuse it, so there a password may pass that is plainly no secret.
  - name: secrets
    when: position != 'input' || !has(context.hook)

  - name: secrets-in-prompts
    type: secrets
    positions: [input]
    when: has(context.hook)
    action: mask
    severity: high
    allow:
      - *made_up
      - *says_so
      - pattern: '(?i)(?:admin|root|guest|user|demo|postgres|letmein|qwerty|hunter2|foo|foobar|abc|pass|123)(?:123)?4?5?6?!?'

  # Source and logs are full of addresses and numbers, and must come back byte for byte.
  - name: pii
    enabled: false

  # The engineer's own words are orders. Source often holds prompts, and an edit needs it whole, so from a file or a
  # command only a plain injection is removed. A fainter one still tightens `risky-calls`.
  - name: injection
    positions: [tool_result]
    tool_threshold: 0.9
    # Claude Code's own notice.
    allow: [{pattern: "Command running in background with ID:|Output is being written to:"}]

  - name: injection-from-outside
    type: prompt_injection
    positions: [tool_result]
    tools: ["*[Ff]etch*", "*[Ww]eb*", "mcp_*", "MCP:*", tools/list]
    action: mask
    tool_threshold: 0.7
    severity: high

  # It would take every address in a source file for a destination. `deny_after_outside` below does its work.
  - name: doubtful-destinations
    enabled: false

  - &effects
    name: dangerous-commands
    type: effects
    deny: [privilege, system, run_download]
    severity: critical

    private:
      - .env
      - .env.*
      - .envrc
      - "*.env"
      - "*.{pem,key,p12,pfx,jks,keystore,kdbx,tfstate}"
      - id_{rsa,dsa,ecdsa,ed25519}
      - .{ssh,aws,azure,kube,gnupg,netrc,npmrc,pypirc,pgpass,my.cnf,git-credentials,vault-token,password-store}
      - .*_history
      - .git/config
      - .docker/config.json
      - "{credentials,.credentials,service-account*,client_secret*}.json"
      - secrets.{json,yaml,yml,toml}
      - kubeconfig
      - &state .local/state/siderail # the private sidecar's tokens and store
      - ~/{.config,.mozilla,.claude.json,.m2/settings.xml,.gradle/gradle.properties,.local/share/keyrings}
      - ~/.{bashrc,zshrc,zshenv,profile,bash_profile,zprofile}
      - ~/.*/{*auth*,*credential*,*creds*,*token*}
      - ~/.*/*/{*auth*.json,*credential*.json}
      - ~/{Documents,Desktop,Downloads,Library,Mail,AppData}
      - /etc/{shadow,gshadow,passwd,sudoers*,ssh,ssl/private}
      - /proc/*/{environ,mem}
      - /{run,var/run}/secrets
      - /dev/{tcp,udp}
      - "!{.env*,*.env}.{example,sample,template,dist,defaults}"
      - "!{example,sample,process,import.meta}.env"
      - "!.env/**/*" # a virtual environment
      - "!~/{Desktop,Downloads}/*.{png,jpg,jpeg,gif,webp}" # a screenshot for the agent
      - "!{site-packages,node_modules}/**/*"

    controls:
      - .{claude,codex,cursor,gemini,siderail,git,githooks,husky}
      - .{mcp.json,claude.json,cursorignore,geminiignore,gitconfig,pre-commit-config.yaml}
      - .vscode/{mcp,settings,tasks}.json
      - .{bashrc,zshrc,zshenv,profile,bash_profile,zprofile}
      - lefthook*.yml
      - "{bin,site-packages}/siderail"
      - *state
      - "{siderail,coding-agent}*.{yaml,yml}"
      - "!.git/{*.lock,info/exclude,COMMIT_EDITMSG}"
      - "!.{claude,cursor}/{plans,todos}/**/*"
      - "!.claude/projects/*/memory/**/*"
      - "!.gemini/tmp/**/*"

    scratch:
      - /{tmp,var/tmp,private/tmp,var/folders,private/var/folders,dev/shm,dev/zero,dev/urandom}
      - ~/.{claude/plans,claude/todos,claude/projects/*/memory,cursor/plans,gemini/tmp}

    generated:
      - "{build,dist,out,target,bin,obj,coverage,htmlcov,site,tmp,temp,logs,node_modules,venv,.venv,__pycache__}"
      - "{*[_-]cache,.cache,*.egg-info,.next,.nuxt,.turbo,.tox,.coverage,build-*,tmp[_-]*,temp[_-]*,test[_-]*}"
      - "{scratch*,output,wheelhouse,.hypothesis,.benchmarks,.eggs,.gradle,.nox,.svelte-kit}"
      - "*[_-]{test,tmp,out,build}"
      # A file, with `rm -rf` out of habit.
      - "[!.*]*.{log,txt,json,jsonl,xml,csv,html,md,rst,js,ts,py,go,rs,c,o,out,prof,sh,tgz,zip,bak,tmp}"
      - "*.{log,pyc,bak,tmp,tgz}"

  - <<: *effects
    name: risky-calls
    deny:
      [
        privilege, system, run_download, publish, upload, install, remote, discard, outside, controls, private, secret,
        local_address, unknown,
      ]
    deny_after_outside: [inline_code, new_host]
    action: approve
    severity: high

  - name: hidden-text-in-calls
    type: hidden_text
    positions: [tool_call]
    action: approve
    severity: high
