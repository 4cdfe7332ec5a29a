# @MARK@
name: okf

on:
  pull_request:
  push:
    branches: [@BRANCH@]

permissions:
  contents: read

defaults:
  run:
    shell: bash
    working-directory: @FOLDER@

env:
  # okf-brain is not on PyPI, where anyone could take the name. So this says where it comes from:
  # git+https://HOST/OWNER/okf@COMMIT, or the address of a wheel.
  OKF_SOURCE: @SOURCE@

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
@INSTALL@
      # Synced here and not committed, so that generated files which lag fail no pull request.
      - name: Validate
        run: |
          okf sync
          okf validate
      - name: Review
        env:
          BASE: ${{ github.base_ref }}
        run: |
          { echo '<!-- okf review -->'; okf review --base "origin/$BASE"; } > "$RUNNER_TEMP/review.md"
          cat "$RUNNER_TEMP/review.md" >> "$GITHUB_STEP_SUMMARY"
      # A fork's token cannot comment. Its review is on the run's summary page.
      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.type == "Bot" and (.body | startswith("<!-- okf review -->"))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$RUNNER_TEMP/review.md"
          else
            gh api --silent "$issues/$NUMBER/comments" --field "body=@$RUNNER_TEMP/review.md"
          fi

  sync:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    concurrency: okf-sync
    permissions:
      contents: write
      pull-requests: write
    steps:
      # A pull request that the default token opens starts no checks. Where checks are required,
      # put a token of your own in the secret OKF_TOKEN.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}
          fetch-depth: 0
          token: ${{ secrets.OKF_TOKEN || github.token }}
@INSTALL@
      - name: Sync
        env:
          GH_TOKEN: ${{ secrets.OKF_TOKEN || github.token }}
        run: |
          okf sync
          git add --all .
          if git diff --cached --quiet; then exit 0; fi
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git commit --quiet --message 'Bring the generated concepts up to date'
          if git push origin "HEAD:refs/heads/$GITHUB_REF_NAME"; then exit 0; fi
          git fetch --quiet --prune origin
          # The branch has moved on, and that push has started another run.
          if ! git merge-base --is-ancestor "origin/$GITHUB_REF_NAME" HEAD; then exit 0; fi
          # The branch is protected, so one rolling pull request carries the change.
          if git rev-parse --quiet --verify origin/okf-sync > /dev/null; then
            git merge --quiet --no-edit --strategy ours origin/okf-sync
          fi
          git push origin HEAD:refs/heads/okf-sync
          if [ -z "$(gh pr list --head okf-sync --base "$GITHUB_REF_NAME" --json number --jq '.[].number')" ]; then
            gh pr create --head okf-sync --base "$GITHUB_REF_NAME" \
              --title 'Bring the generated concepts up to date' --body 'What okf sync writes for the default branch.'
          fi
