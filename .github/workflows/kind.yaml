name: kind

on:
  pull_request:
  schedule:
    # The images that it pulls change without a commit here.
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    # Naming it turns on pipefail.
    shell: bash

jobs:
  kind:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      - name: Install kind and its load balancer, and the kubectl, clusterctl and Helm that the lab has
        env:
          GOTOOLCHAIN: auto
        run: |
          go install sigs.k8s.io/kind@v0.33.0
          go install sigs.k8s.io/cloud-provider-kind@v0.11.1
          tools=$(hack/lab tools)
          printf '%s\n' "$(go env GOPATH)/bin" "$tools" >>"$GITHUB_PATH"
          echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >>"$GITHUB_ENV"
      - name: Make room for the file watches of several nodes, which share this kernel
        run: sudo sysctl fs.inotify.max_user_instances=1024 fs.inotify.max_user_watches=524288

      - name: Install as the README says
        env:
          # clusterctl downloads Cluster API and cert-manager from GitHub, which limits anonymous requests.
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          hack/readme-commands 1 >"$RUNNER_TEMP/install.sh"
          bash -ex "$RUNNER_TEMP/install.sh"
      - name: Resolve an outside name in the tenant, and run the doctor
        run: |
          capn connect demo -- kubectl exec hello -- nslookup kubernetes.io.
          capn doctor
          capn doctor demo

      - name: Replace the host by one with the three workers that the tests need
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          image=$(sed -n 's/^export IMAGE=//p' "$RUNNER_TEMP/install.sh")
          kind delete cluster --name capn
          kind create cluster --name capn --wait 5m --config - <<EOF
          apiVersion: kind.x-k8s.io/v1alpha4
          kind: Cluster
          nodes: [{role: control-plane}, {role: worker}, {role: worker}, {role: worker}]
          EOF
          kind load docker-image --name capn "$image"
          capn install --image "$image"
      - name: Run the tests that suit any host
        run: |
          cloud-provider-kind >"$RUNNER_TEMP/cloud-provider-kind.log" 2>&1 &
          trap 'kill $!' EXIT
          make test-host

      - name: Collect the logs
        if: failure()
        run: kind export logs --name capn "$RUNNER_TEMP/logs"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: failure()
        with:
          name: logs
          path: |
            ${{ runner.temp }}/logs
            ${{ runner.temp }}/cloud-provider-kind.log
      - name: Remove everything as the README says
        run: |
          {
            grep '^export IMAGE=' "$RUNNER_TEMP/install.sh"
            hack/readme-commands 2
          } >"$RUNNER_TEMP/remove.sh"
          bash -ex "$RUNNER_TEMP/remove.sh"
