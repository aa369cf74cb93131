// The node side of the lab's CSI driver. It mounts the directories that hack/lab.d/cloud makes.
//
// Usage: csi-node NODE VOLUMES
package main

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

const (
	name   = "csi.lab.local"
	socket = "/var/lib/kubelet/plugins_registry/" + name + ".sock"
)

type driver struct {
	csi.UnimplementedNodeServer
	registration.UnimplementedRegistrationServer
	node, volumes string
}

func (driver) GetInfo(context.Context, *registration.InfoRequest) (*registration.PluginInfo, error) {
	return &registration.PluginInfo{Type: registration.CSIPlugin, Name: name, SupportedVersions: []string{"1.0.0"}}, nil
}

func (driver) NotifyRegistrationStatus(_ context.Context, status *registration.RegistrationStatus) (*registration.RegistrationStatusResponse, error) {
	log.Print(status)
	return &registration.RegistrationStatusResponse{}, nil
}

func (d driver) NodeGetInfo(context.Context, *csi.NodeGetInfoRequest) (*csi.NodeGetInfoResponse, error) {
	return &csi.NodeGetInfoResponse{NodeId: d.node}, nil
}

func (driver) NodeGetCapabilities(context.Context, *csi.NodeGetCapabilitiesRequest) (*csi.NodeGetCapabilitiesResponse, error) {
	return &csi.NodeGetCapabilitiesResponse{}, nil
}

// The kubelet calls this again for a volume that is already mounted.
func (d driver) NodePublishVolume(_ context.Context, request *csi.NodePublishVolumeRequest) (*csi.NodePublishVolumeResponse, error) {
	source, target := filepath.Join(d.volumes, filepath.Base(request.VolumeId)), request.TargetPath
	if err := os.MkdirAll(target, 0o750); err != nil {
		return nil, err
	}
	wanted, _ := os.Stat(source)
	present, _ := os.Stat(target)
	if os.SameFile(wanted, present) {
		return &csi.NodePublishVolumeResponse{}, nil
	}
	return &csi.NodePublishVolumeResponse{}, syscall.Mount(source, target, "", syscall.MS_BIND, "")
}

func (driver) NodeUnpublishVolume(_ context.Context, request *csi.NodeUnpublishVolumeRequest) (*csi.NodeUnpublishVolumeResponse, error) {
	// This fails if nothing is mounted, and the removal fails if something still is.
	_ = syscall.Unmount(request.TargetPath, syscall.MNT_DETACH)
	if err := os.Remove(request.TargetPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return &csi.NodeUnpublishVolumeResponse{}, nil
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: csi-node NODE VOLUMES")
	}
	_ = os.Remove(socket)
	listener, err := net.Listen("unix", socket)
	if err != nil {
		log.Fatal(err)
	}
	server, plugin := grpc.NewServer(), driver{node: os.Args[1], volumes: os.Args[2]}
	csi.RegisterNodeServer(server, plugin)
	registration.RegisterRegistrationServer(server, plugin)
	log.Fatal(server.Serve(listener))
}
