// Command policy-engine judges packets with kube-network-policies, the engine that kind runs. It reads a host's
// objects and some packets as JSON on standard input, and prints whether each packet passes. It opens no connection.
package main

import (
	"context"
	"encoding/json"
	"log"
	"net"
	"os"
	_ "unsafe" // For go:linkname.

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/kube-network-policies/pkg/networkpolicy"
)

type input struct {
	Namespaces []corev1.Namespace
	Pods       []corev1.Pod
	Policies   []networkingv1.NetworkPolicy
	Packets    []struct {
		From, To net.IP
		Protocol corev1.Protocol
		Port     int
	}
}

// The engine exports only a controller that reads a netfilter queue, so its evaluator is linked by name.
// No compiler checks these against the version that go.mod pins.

//go:linkname policiesFor sigs.k8s.io/kube-network-policies/pkg/networkpolicy.(*Controller).getNetworkPoliciesForPod
func policiesFor(*networkpolicy.Controller, *corev1.Pod) []*networkingv1.NetworkPolicy

//go:linkname evaluate sigs.k8s.io/kube-network-policies/pkg/networkpolicy.(*Controller).evaluator
func evaluate(engine *networkpolicy.Controller, ctx context.Context, policies []*networkingv1.NetworkPolicy,
	direction networkingv1.PolicyType, pod *corev1.Pod, port int, peer *corev1.Pod, peerAddress net.IP, peerPort int,
	protocol corev1.Protocol) bool

const sourcePort = 50000

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func fill[Object any](informer cache.SharedIndexInformer, objects []Object) {
	for index := range objects {
		check(informer.GetIndexer().Add(&objects[index]))
	}
}

func main() {
	var given input
	check(json.NewDecoder(os.Stdin).Decode(&given))

	// The informers are never started, so the client is never used.
	client := kubernetes.NewForConfigOrDie(&rest.Config{})
	factory := informers.NewSharedInformerFactory(client, 0)
	core, policies := factory.Core().V1(), factory.Networking().V1().NetworkPolicies()
	config := networkpolicy.Config{NodeName: "node", NRIdisabled: true}
	engine, err := networkpolicy.NewController(client, policies, core.Namespaces(), core.Pods(), nil, nil, nil, nil, config)
	check(err)
	fill(core.Namespaces().Informer(), given.Namespaces)
	fill(core.Pods().Informer(), given.Pods)
	fill(policies.Informer(), given.Policies)

	podAt := map[string]*corev1.Pod{}
	for index, pod := range given.Pods {
		for _, address := range pod.Status.PodIPs {
			podAt[address.IP] = &given.Pods[index]
		}
	}
	// The engine's evaluatePacket makes the same two calls, but it asks the container runtime about unknown addresses.
	ctx, verdicts := context.Background(), make([]bool, len(given.Packets))
	for index, packet := range given.Packets {
		from, to := podAt[packet.From.String()], podAt[packet.To.String()]
		leaves := evaluate(engine, ctx, policiesFor(engine, from), networkingv1.PolicyTypeEgress,
			from, sourcePort, to, packet.To, packet.Port, packet.Protocol)
		arrives := evaluate(engine, ctx, policiesFor(engine, to), networkingv1.PolicyTypeIngress,
			to, packet.Port, from, packet.From, sourcePort, packet.Protocol)
		verdicts[index] = leaves && arrives
	}
	check(json.NewEncoder(os.Stdout).Encode(verdicts))
}
