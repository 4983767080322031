#!/usr/bin/env bash
# A one-node Kubernetes cluster that runs real containers, sealed in its own network, mount and PID
# namespaces: nothing in it can reach any other host. Runs COMMAND inside, then removes everything.
#
#   real-node.sh COMMAND...
#   real-node.sh --check       only says what is missing, and fails if anything is
#
# Programs come from the folder $CLUSTER_BIN, then from PATH. If $REAL_NODE_LOGS names a folder, the logs of
# the cluster and its pods are copied there.
# COMMAND gets KUBECONFIG and CONTAINERD_ADDRESS (`ctr -n k8s.io images import FILE` loads an image), and
# the image localhost/busybox:1. There is no cluster DNS: use Service addresses or their env variables.
# That busybox serves HTTP with httpd; its wget crashes, so use nc from inside a pod.
set -euo pipefail

sandbox=(unshare --net --mount --pid --uts --fork --kill-child --mount-proc)

check() {
  local missing=() entry
  [ "$(uname -s)" = Linux ] || missing+=("Linux")
  if [ "$(id -u)" != 0 ]; then
    missing+=("root")
  elif ! "${sandbox[@]}" true 2>/dev/null; then
    missing+=("the right to make namespaces with unshare (a container must be privileged)")
  fi
  # Without it, the replies between two pods skip the translation of a Service's address.
  [ -d /proc/sys/net/bridge ] || missing+=("the kernel module br_netfilter")
  for entry in etcd traefik prometheus goreleaser syft helm:kubernetes-helm kubectl:kubernetes-client \
    {kube-apiserver,kube-controller-manager,kube-scheduler,kube-proxy,kubelet}:kubernetes-server; do
    command -v "${entry%:*}" >/dev/null || missing+=("${entry%:*}, in CLUSTER_BIN or PATH (conda-forge: ${entry#*:})")
  done
  for entry in containerd ctr:containerd runc iptables conntrack openssl ip:iproute2 buildah docker-registry git \
    /bin/busybox:busybox-static /usr/lib/cni/bridge:containernetworking-plugins; do
    command -v "${entry%:*}" >/dev/null || missing+=("${entry%:*} (Debian: ${entry#*:})")
  done
  [ ${#missing[@]} = 0 ] && return
  echo "real-node: cannot run here. Missing:" >&2
  printf '  %s\n' "${missing[@]}" >&2
  exit 1
}

# What follows this block mounts over /run and more, so only the sandbox's first process may reach it.
if [ $$ != 1 ] || [ -z "${REAL_NODE_DIR:-}" ]; then
  [ $# != 0 ] || { echo "usage: real-node.sh COMMAND... | --check" >&2; exit 2; }
  if [ -n "${CLUSTER_BIN:-}" ]; then
    [[ $CLUSTER_BIN = /* ]] || CLUSTER_BIN=$(cd "$(dirname "$0")/../.." && pwd)/$CLUSTER_BIN
    [ -d "$CLUSTER_BIN" ] || { echo "real-node: CLUSTER_BIN: $CLUSTER_BIN is not a folder" >&2; exit 1; }
    PATH=$CLUSTER_BIN:$PATH
  fi
  check
  [ "$1" != --check ] || exit 0

  REAL_NODE_DIR=$(mktemp -d)
  export REAL_NODE_DIR
  clean_up() {
    # The sandbox's first process ignores gentler signals. Its death takes every other one along.
    for job in $(jobs -pr); do kill -KILL "$job"; done
    wait
    for _ in 1 2 3 4 5; do rm -rf "$REAL_NODE_DIR" 2>/dev/null && break; sleep 1; done
    rmdir /sys/fs/cgroup/{,*/}k8s.io/*/ 2>/dev/null || true
  }
  trap clean_up EXIT
  "${sandbox[@]}" "$0" "$@" <&0 &
  wait $!
  exit
fi

dir=$REAL_NODE_DIR node_ip=10.200.0.1 service_range=10.96.0.0/16
export KUBECONFIG=$dir/kubeconfig
# Not the usual path, so that the kubelet's cAdvisor does not find it and the usage of containers comes from the CRI alone.
# cAdvisor retries for 3 s over each container that has already exited, and the kubelet serves no metrics meanwhile:
# a run of short Jobs would leave every autoscaler blind.
export CONTAINERD_ADDRESS=/run/containerd/node.sock

# In memory, so that a busy disk cannot stall a database or the start of a container.
mount -t tmpfs none "$dir"

# The Go harness takes these two from CLUSTER_BIN, and could not build them with no network.
export CLUSTER_BIN=$dir/bin
mkdir "$CLUSTER_BIN"
ln -s "$(command -v kubectl)" "$(command -v helm)" "$CLUSTER_BIN"
unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY

keep_logs() { mkdir -p "$REAL_NODE_LOGS" && cp -r "$dir"/*.log /var/log/pods "$REAL_NODE_LOGS" 2>/dev/null || true; }
start() { "$@" >"$dir/$1.log" 2>&1 & }
await() {
  for _ in $(seq 240); do "$@" >/dev/null 2>&1 && return; sleep 0.5; done
  tail -n 5 "$dir"/*.log >&2
  echo "real-node: gave up waiting for: $*" >&2
  exit 1
}

hostname node
mount --make-rshared /
for path in /run /var/lib/cni /var/lib/kubelet /var/log; do mkdir -p $path && mount -t tmpfs none $path; done
[ -z "${REAL_NODE_LOGS:-}" ] || trap keep_logs EXIT
# The kubelet insists on these machine-wide settings: show it copies, so that the machine keeps its own.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  copy=$(mktemp -p "$dir")
  echo "${setting#*=}" >"$copy"
  mount --bind "$copy" "/proc/sys/${setting%=*}"
done

# An empty bridge holds the node's address and the default route, which leads nowhere.
ip link set lo up
ip link add node0 type bridge
ip addr add $node_ip/24 dev node0
ip link set node0 up
ip route add default dev node0
# Refuse what kube-proxy has yet to translate. Let through, it would leave a conntrack entry with no NAT,
# and fail a later connection that happens to use the same source port.
iptables -A OUTPUT -d $service_range -j REJECT
iptables -A FORWARD -d $service_range -j REJECT

mkdir "$dir/cni"
cat >"$dir/cni/10-pods.conflist" <<JSON
{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "cni0", "isGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "10.244.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}]}
JSON
cat >"$dir/containerd.toml" <<TOML
version = 2
root = "$dir/containerd"
grpc = { address = "$CONTAINERD_ADDRESS" }
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "localhost/busybox:1"
  restrict_oom_score_adj = true
  cni = { bin_dir = "/usr/lib/cni", conf_dir = "$dir/cni" }
TOML
start containerd --config "$dir/containerd.toml"

openssl genrsa -out "$dir/sa.key" 2048 2>/dev/null
# With this, the API server vouches for its callers to an aggregated API such as metrics-server.
openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=front-proxy -keyout "$dir/proxy.key" -out "$dir/proxy.crt" 2>/dev/null
token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >"$dir/tokens"
kubectl config set-cluster node --server=https://127.0.0.1:6443 --insecure-skip-tls-verify >/dev/null
kubectl config set-credentials admin --token="$token" >/dev/null
kubectl config set-context node --cluster=node --user=admin >/dev/null
kubectl config use-context node >/dev/null
start etcd --data-dir "$dir/etcd" --unsafe-no-fsync
start kube-apiserver --etcd-servers=http://127.0.0.1:2379 --cert-dir="$dir" --advertise-address=$node_ip \
  --service-cluster-ip-range=$service_range --service-account-issuer=https://node --authorization-mode=RBAC \
  --service-account-key-file="$dir/sa.key" --service-account-signing-key-file="$dir/sa.key" \
  --token-auth-file="$dir/tokens" --kubelet-preferred-address-types=InternalIP --enable-aggregator-routing \
  --proxy-client-cert-file="$dir/proxy.crt" --proxy-client-key-file="$dir/proxy.key" --requestheader-client-ca-file="$dir/proxy.crt" \
  --requestheader-username-headers=X-Remote-User --requestheader-group-headers=X-Remote-Group

# One image, which also holds each pod's namespaces open: busybox, asleep.
mkdir -p "$dir/image/root/bin" "$dir/image/root/tmp"
chmod 1777 "$dir/image/root/tmp"
cp /bin/busybox "$dir/image/root/bin/"
chroot "$dir/image/root" /bin/busybox --install -s /bin
tar -C "$dir/image/root" -cf "$dir/image/layer.tar" .
cat >"$dir/image/config.json" <<JSON
{"os": "linux", "architecture": "$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')",
 "config": {"Env": ["PATH=/bin"], "Cmd": ["sh", "-c", "trap exit TERM; sleep 9999999 & wait"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum <"$dir/image/layer.tar" | cut -c1-64)"]}}
JSON
echo '[{"Config": "config.json", "RepoTags": ["localhost/busybox:1"], "Layers": ["layer.tar"]}]' >"$dir/image/manifest.json"
await ctr version
tar -C "$dir/image" -c manifest.json config.json layer.tar | ctr -n k8s.io images import - >/dev/null

cat >"$dir/kubelet.yaml" <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://$CONTAINERD_ADDRESS
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
resolvConf: ""
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 1Mi}
YAML
await kubectl get --raw /readyz
start kube-controller-manager --kubeconfig="$KUBECONFIG" --leader-elect=false --horizontal-pod-autoscaler-sync-period=2s \
  --service-account-private-key-file="$dir/sa.key" --root-ca-file="$dir/apiserver.crt"
start kube-scheduler --kubeconfig="$KUBECONFIG" --leader-elect=false
start kubelet --kubeconfig="$KUBECONFIG" --config="$dir/kubelet.yaml" --node-ip=$node_ip
start kube-proxy --kubeconfig="$KUBECONFIG" --cluster-cidr=10.244.0.0/24 --oom-score-adj=0 \
  --conntrack-max-per-core=0 --conntrack-tcp-timeout-established=0 --conntrack-tcp-timeout-close-wait=0
await kubectl wait --for=condition=Ready node/node --timeout=1s
await kubectl get serviceaccount default

"$@"
