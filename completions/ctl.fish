# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_ctl_global_optspecs
    string join \n kubeconfig= kubeconfig-context= plane= config= bundle= metrics-file= timeout= lock-timeout= offline log-format= v/v= q/quiet h/help V/version
end

function __fish_ctl_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_ctl_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_ctl_using_subcommand
    set -l cmd (__fish_ctl_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c ctl -n "__fish_ctl_needs_command" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_needs_command" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_needs_command" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_needs_command" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_needs_command" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_needs_command" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_needs_command" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_needs_command" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_needs_command" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_needs_command" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_needs_command" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_needs_command" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_needs_command" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_needs_command" -s V -l version -d 'Print version'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "init" -d 'Install Cluster API providers on the management cluster'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "provision" -d 'Create a cluster, or bring it in line with its install-config'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "destroy" -d 'Remove a cluster, or only its bootstrap machine'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "hibernate" -d 'Scale a cluster\'s workers to zero, and stop what can be stopped of its control plane'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "wake" -d 'Bring a hibernated cluster back to its earlier size'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "validate" -d 'Check an install-config and its manifests, without any cluster'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "get" -d 'Print the clusters, the installed providers, or a cluster\'s add-ons, kubeconfig or join command'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "upgrade" -d 'Plan, apply or roll back an upgrade of providers'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "delete" -d 'Remove providers from the management cluster'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "generate" -d 'Write an install-config, or print objects from one, from a template or from a provider\'s release'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "describe" -d 'Show the state of a cluster, or of the datastores of hosted control planes'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "defragment" -d 'Give a datastore of hosted control planes its free space back, and clear its quota alarm'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "move" -d 'Move a namespace\'s clusters to another management cluster, or through a directory'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "backup" -d 'Back up a management cluster or a cluster\'s etcd, and restore it'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "adopt" -d 'Write an install-config for a cluster that another tool made, and take its objects over'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "bundle" -d 'Pin a set of providers, check it, and carry it to a site with no network'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "plane" -d 'Give a team its own Cluster API on a shared cluster, or keep an embedded plane running'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "gather" -d 'Write a cluster\'s objects, conditions, events and controller logs to one archive, without secrets'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "certs" -d 'Check or renew the certificates that ctl has issued'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "config" -d 'Show the configuration'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "alpha" -d 'Commands that clusterctl has in alpha'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "completion" -d 'Print a shell\'s completion script'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "version" -d 'Print the version of ctl'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -s n -l target-namespace -d 'The namespace for every provider of this call [default: each provider\'s own]' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l cert-manager -d 'Who issues the webhook certificates [default: as for the installed core provider, else auto]' -r -f -a "auto\t'Use the cluster\'s cert-manager, and install one if it has none'
external\t'Wait for a cert-manager that somebody else installs'
builtin\t'ctl issues the certificates itself; no cert-manager is needed'"
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l validate -d 'Refuse providers whose contract or CRD names do not fit' -r -f -a "true\t''
false\t''"
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l wait-providers -d 'Wait until the providers and their webhooks answer' -r -f -a "true\t''
false\t''"
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l wait-provider-timeout -d 'How long to wait for each provider, in seconds or with a unit [default: 300]' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l core -d 'The core provider' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -s b -l bootstrap -d 'Bootstrap providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -s c -l control-plane -d 'Control plane providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -s i -l infrastructure -d 'Infrastructure providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l ipam -d 'IP address management providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l runtime-extension -d 'Runtime extension providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l addon -d 'Add-on providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l diff -d 'Print how the objects would change, and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l exit-code -d 'With --diff, exit 10 if anything would change'
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -f -a "list-images" -d 'List the container images that init would need'
complete -c ctl -n "__fish_ctl_using_subcommand init; and not __fish_seen_subcommand_from list-images help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l cert-manager -d 'Who issues the webhook certificates [default: as for the installed core provider, else auto]' -r -f -a "auto\t'Use the cluster\'s cert-manager, and install one if it has none'
external\t'Wait for a cert-manager that somebody else installs'
builtin\t'ctl issues the certificates itself; no cert-manager is needed'"
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l core -d 'The core provider' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -s b -l bootstrap -d 'Bootstrap providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -s c -l control-plane -d 'Control plane providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -s i -l infrastructure -d 'Infrastructure providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l ipam -d 'IP address management providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l runtime-extension -d 'Runtime extension providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l addon -d 'Add-on providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from list-images" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from help" -f -a "list-images" -d 'List the container images that init would need'
complete -c ctl -n "__fish_ctl_using_subcommand init; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s f -l file -d 'The install-config, or - for standard input. Several, or a folder of them, make a fleet' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s n -l namespace -d 'The cluster\'s namespace, in place of metadata.namespace' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l kubernetes-version -d 'The cluster\'s Kubernetes version, in place of kubernetesVersion' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l parallel -d 'With several install-configs, how many clusters to work on at once' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l dir -d 'The cluster\'s asset directory, or for a fleet the folder of them [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l management -d 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l controller-dir -d 'On the embedded plane, run the providers\' programs from here, each named by its label, and pull no image' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l wait -d 'How far to go' -r -f -a "infrastructure\t'The infrastructure is ready; no machine is created'
machines\t'Every machine is provisioned'
api\t'The new cluster\'s API answers'
nodes\t'Every machine has a Ready node'"
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l plan -d 'Do not ask, and delete nothing but what this saved plan lists' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l save-plan -d 'With --dry-run or --diff, save what would be deleted, for --plan' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l accept-new-host-keys -d 'On platform ssh, trust a host whose key is not known yet. A changed key is always refused'
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s y -l yes -d 'Do not ask before deleting. Needed for that where there is no terminal'
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l diff -d 'Print how the objects would change, and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l exit-code -d 'With --diff, exit 10 if anything would change'
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s f -l file -d 'The cluster\'s install-config, which also supplies the destroy hooks. Several, or a folder of them, make a fleet' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l parallel -d 'With several install-configs, how many clusters to work on at once' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s n -l namespace -d 'The cluster\'s namespace [default: from the file, the directory or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l dir -d 'The cluster\'s asset directory, or for a fleet the folder of them [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l management -d 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l controller-dir -d 'On the embedded plane, run the providers\' programs from here, each named by its label, and pull no image' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l plan -d 'Do not ask, and delete nothing but what this saved plan lists' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l save-plan -d 'With --dry-run or --diff, save what would be deleted, for --plan' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s y -l yes -d 'Do not ask before deleting. Needed for that where there is no terminal'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l keep-load-balancers -d 'Leave the cluster\'s LoadBalancer Services alone, and so perhaps their load balancers in the cloud'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l delete-volumes -d 'Also delete the volumes that the cluster has provisioned in the cloud, and all data on them'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l skip-unreachable-hosts -d 'On platform ssh, leave a host that cannot be reached as it is'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l accept-new-host-keys -d 'On platform ssh, trust a host whose key is not known yet. A changed key is always refused'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -f -a "cluster" -d 'Remove the whole cluster. This is the default'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -f -a "bootstrap" -d 'Remove only the Machine NAME-bootstrap and its Secret'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s f -l file -d 'The cluster\'s install-config, which also supplies the destroy hooks. Several, or a folder of them, make a fleet' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l parallel -d 'With several install-configs, how many clusters to work on at once' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s n -l namespace -d 'The cluster\'s namespace [default: from the file, the directory or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l dir -d 'The cluster\'s asset directory, or for a fleet the folder of them [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l management -d 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l controller-dir -d 'On the embedded plane, run the providers\' programs from here, each named by its label, and pull no image' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l plan -d 'Do not ask, and delete nothing but what this saved plan lists' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l save-plan -d 'With --dry-run or --diff, save what would be deleted, for --plan' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s y -l yes -d 'Do not ask before deleting. Needed for that where there is no terminal'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l keep-load-balancers -d 'Leave the cluster\'s LoadBalancer Services alone, and so perhaps their load balancers in the cloud'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l delete-volumes -d 'Also delete the volumes that the cluster has provisioned in the cloud, and all data on them'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l skip-unreachable-hosts -d 'On platform ssh, leave a host that cannot be reached as it is'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l accept-new-host-keys -d 'On platform ssh, trust a host whose key is not known yet. A changed key is always refused'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s f -l file -d 'The cluster\'s install-config, which also supplies the destroy hooks. Several, or a folder of them, make a fleet' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l parallel -d 'With several install-configs, how many clusters to work on at once' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s n -l namespace -d 'The cluster\'s namespace [default: from the file, the directory or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l dir -d 'The cluster\'s asset directory, or for a fleet the folder of them [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l management -d 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l controller-dir -d 'On the embedded plane, run the providers\' programs from here, each named by its label, and pull no image' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l plan -d 'Do not ask, and delete nothing but what this saved plan lists' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l save-plan -d 'With --dry-run or --diff, save what would be deleted, for --plan' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s y -l yes -d 'Do not ask before deleting. Needed for that where there is no terminal'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l keep-load-balancers -d 'Leave the cluster\'s LoadBalancer Services alone, and so perhaps their load balancers in the cloud'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l delete-volumes -d 'Also delete the volumes that the cluster has provisioned in the cloud, and all data on them'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l skip-unreachable-hosts -d 'On platform ssh, leave a host that cannot be reached as it is'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l accept-new-host-keys -d 'On platform ssh, trust a host whose key is not known yet. A changed key is always refused'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from help" -f -a "cluster" -d 'Remove the whole cluster. This is the default'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from help" -f -a "bootstrap" -d 'Remove only the Machine NAME-bootstrap and its Secret'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -s f -l file -d 'The cluster\'s install-config, whose secret values are then masked too' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -s n -l namespace -d 'The cluster\'s namespace [default: from the directory, the file or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l dir -d 'The cluster\'s asset directory, or for a fleet the folder of them [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l management -d 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l controller-dir -d 'On the embedded plane, run the providers\' programs from here, each named by its label, and pull no image' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand hibernate" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand wake" -s f -l file -d 'The cluster\'s install-config, whose secret values are then masked too' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand wake" -s n -l namespace -d 'The cluster\'s namespace [default: from the directory, the file or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l dir -d 'The cluster\'s asset directory, or for a fleet the folder of them [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l management -d 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l controller-dir -d 'On the embedded plane, run the providers\' programs from here, each named by its label, and pull no image' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand wake" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand wake" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand wake" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand wake" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand wake" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand validate" -s f -l file -d 'The install-config, or - for standard input. Several, or a folder of them, make a fleet' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand validate" -s n -l namespace -d 'The cluster\'s namespace, in place of metadata.namespace' -r
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l kubernetes-version -d 'The cluster\'s Kubernetes version, in place of kubernetesVersion' -r
complete -c ctl -n "__fish_ctl_using_subcommand validate" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand validate" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand validate" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand validate" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -f -a "clusters" -d 'List the management cluster\'s clusters, and those of the embedded planes under clusters/'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -f -a "providers" -d 'List the providers in the management cluster\'s inventory'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -f -a "addons" -d 'List a cluster\'s add-ons, with their health and drift'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -f -a "kubeconfig" -d 'Print a cluster\'s admin kubeconfig'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -f -a "join-command" -d 'Print the `kubeadm join` command for a hosted control plane, with a new token'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from clusters providers addons kubeconfig join-command help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -s n -l namespace -d 'The namespace [default: that of the kubeconfig\'s context]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -l dir -d 'List only the cluster of this asset directory, as it was last saved' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -s A -l all-namespaces -d 'Look in every namespace'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from clusters" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -s f -l file -d 'The cluster\'s install-config, whose secret values are then masked too' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -s n -l namespace -d 'The cluster\'s namespace [default: from the directory, the file or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l dir -d 'The cluster\'s asset directory, or for a fleet the folder of them [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l management -d 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l controller-dir -d 'On the embedded plane, run the providers\' programs from here, each named by its label, and pull no image' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from addons" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -s n -l namespace -d 'The cluster\'s namespace [default: from the directory or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l dir -d 'The cluster\'s asset directory [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l merge -d 'Add it to your own kubeconfig, as a context of this name [default: the cluster\'s], and print nothing' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l ttl -d 'Issue new credentials that last this long, as in 8h' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -s n -l namespace -d 'The namespace [default: that of the kubeconfig\'s context]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -l ttl -d 'How long the token is valid' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from join-command" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from help" -f -a "clusters" -d 'List the management cluster\'s clusters, and those of the embedded planes under clusters/'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from help" -f -a "providers" -d 'List the providers in the management cluster\'s inventory'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from help" -f -a "addons" -d 'List a cluster\'s add-ons, with their health and drift'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from help" -f -a "kubeconfig" -d 'Print a cluster\'s admin kubeconfig'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from help" -f -a "join-command" -d 'Print the `kubeadm join` command for a hosted control plane, with a new token'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -f -a "plan" -d 'Show the release that each provider can go to'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -f -a "apply" -d 'Move providers to other releases, in place'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -f -a "rollback" -d 'Restore the releases that the last upgrade replaced'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and not __fish_seen_subcommand_from plan apply rollback help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from plan" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l contract -d 'Take each provider to its newest release for this contract, in place of naming them' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l plan -d 'Do not ask, and delete nothing but what this saved plan lists' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l save-plan -d 'With --dry-run or --diff, save what would be deleted, for --plan' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l wait-providers -d 'Wait until the providers and their webhooks answer' -r -f -a "true\t''
false\t''"
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l wait-provider-timeout -d 'How long to wait for each provider, in seconds or with a unit [default: 300]' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l core -d 'The core provider' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s b -l bootstrap -d 'Bootstrap providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s c -l control-plane -d 'Control plane providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s i -l infrastructure -d 'Infrastructure providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l ipam -d 'IP address management providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l runtime-extension -d 'Runtime extension providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l addon -d 'Add-on providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s y -l yes -d 'Do not ask before deleting. Needed for that where there is no terminal'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l diff -d 'Print how the objects would change, and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l exit-code -d 'With --diff, exit 10 if anything would change'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from apply" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l plan -d 'Do not ask, and delete nothing but what this saved plan lists' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l save-plan -d 'With --dry-run or --diff, save what would be deleted, for --plan' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l wait-providers -d 'Wait until the providers and their webhooks answer' -r -f -a "true\t''
false\t''"
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l wait-provider-timeout -d 'How long to wait for each provider, in seconds or with a unit [default: 300]' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l core -d 'The core provider' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -s b -l bootstrap -d 'Bootstrap providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -s c -l control-plane -d 'Control plane providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -s i -l infrastructure -d 'Infrastructure providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l ipam -d 'IP address management providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l runtime-extension -d 'Runtime extension providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l addon -d 'Add-on providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -s y -l yes -d 'Do not ask before deleting. Needed for that where there is no terminal'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l diff -d 'Print how the objects would change, and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l exit-code -d 'With --diff, exit 10 if anything would change'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from rollback" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from help" -f -a "plan" -d 'Show the release that each provider can go to'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from help" -f -a "apply" -d 'Move providers to other releases, in place'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from help" -f -a "rollback" -d 'Restore the releases that the last upgrade replaced'
complete -c ctl -n "__fish_ctl_using_subcommand upgrade; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l plan -d 'Do not ask, and delete nothing but what this saved plan lists' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l save-plan -d 'With --dry-run or --diff, save what would be deleted, for --plan' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand delete" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l core -d 'The core provider' -r
complete -c ctl -n "__fish_ctl_using_subcommand delete" -s b -l bootstrap -d 'Bootstrap providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand delete" -s c -l control-plane -d 'Control plane providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand delete" -s i -l infrastructure -d 'Infrastructure providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l ipam -d 'IP address management providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l runtime-extension -d 'Runtime extension providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l addon -d 'Add-on providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand delete" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l all -d 'Delete every provider'
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l include-namespace -d 'Also delete the providers\' namespaces, unless they hold something of others'
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l include-crd -d 'Also delete the providers\' CRDs, which must hold no objects'
complete -c ctl -n "__fish_ctl_using_subcommand delete" -s y -l yes -d 'Do not ask before deleting. Needed for that where there is no terminal'
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand delete" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand delete" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand delete" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -f -a "install-config" -d 'Write an install-config, asking for what the chosen template needs'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -f -a "manifests" -d 'Print the objects that an install-config gives, Secrets included'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -f -a "schema" -d 'Print the JSON Schema of an install-config, for editors'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -f -a "man" -d 'Write a man page for each command to a folder'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -f -a "cluster" -d 'Print a workload cluster\'s objects, from a template'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -f -a "provider" -d 'Print a provider\'s objects'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -f -a "yaml" -d 'Fill in the variables of any YAML file'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and not __fish_seen_subcommand_from install-config manifests schema man cluster provider yaml help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l name -d 'The cluster\'s name [default: demo]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -s n -l namespace -d 'The cluster\'s namespace [default: default]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l platform -d 'local, or an infrastructure provider\'s name' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l flavor -d 'Which of the provider\'s templates to use' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l template-version -d 'The provider\'s release to take the template from [default: the latest]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l from -d 'A template of your own, as a path or URL' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l kubernetes-version -d 'The cluster\'s Kubernetes version' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l control-plane-replicas -d 'The number of control plane machines [default: 3; for local, 1]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l workers -d 'The number of workers [default: 3; for local, none]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l var -d 'A value for one of the template\'s variables. May be repeated' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l var-from-env -d 'Have the file take a variable from the environment, as it does a secret. May be repeated' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l write-to -d 'Write a new file, in place of standard output' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from install-config" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -s f -l file -d 'The install-config, or - for standard input' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -s n -l namespace -d 'The cluster\'s namespace, in place of metadata.namespace' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -l kubernetes-version -d 'The cluster\'s Kubernetes version, in place of kubernetesVersion' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -l stage -d 'Print only the objects of one stage' -r -f -a "infrastructure\t''
machines\t''"
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from manifests" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from schema" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from man" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -s n -l target-namespace -d 'The objects\' namespace [default: for a cluster the kubeconfig\'s, for a provider its own]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l write-to -d 'Write to this file, with mode 0600, not to standard output' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l kubernetes-version -d 'Sets KUBERNETES_VERSION' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l control-plane-machine-count -d 'Sets CONTROL_PLANE_MACHINE_COUNT [default: 1]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l worker-machine-count -d 'Sets WORKER_MACHINE_COUNT [default: 0]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -s i -l infrastructure -d 'The provider whose template to use, as NAME or NAME:VERSION [default: the installed one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -s f -l flavor -d 'Which of the provider\'s templates to use' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l from -d 'Take the template from a file, an https URL, or - for standard input' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l from-config-map -d 'Take the template from a ConfigMap on the management cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l from-config-map-namespace -d 'That ConfigMap\'s namespace [default: the kubeconfig\'s]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l from-config-map-key -d 'That ConfigMap\'s key' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l list-variables -d 'List the template\'s variables instead'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from cluster" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -s n -l target-namespace -d 'The objects\' namespace [default: for a cluster the kubeconfig\'s, for a provider its own]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l write-to -d 'Write to this file, with mode 0600, not to standard output' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l core -d 'The core provider' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -s b -l bootstrap -d 'Bootstrap providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -s c -l control-plane -d 'Control plane providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -s i -l infrastructure -d 'Infrastructure providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l ipam -d 'IP address management providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l runtime-extension -d 'Runtime extension providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l addon -d 'Add-on providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l describe -d 'Print the release\'s variables and images instead'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l raw -d 'Leave the variables as they are written'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from provider" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -l from -d 'A file, an https URL, or - for standard input' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -l list-variables -d 'List the variables instead'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from yaml" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "install-config" -d 'Write an install-config, asking for what the chosen template needs'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "manifests" -d 'Print the objects that an install-config gives, Secrets included'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "schema" -d 'Print the JSON Schema of an install-config, for editors'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "man" -d 'Write a man page for each command to a folder'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "cluster" -d 'Print a workload cluster\'s objects, from a template'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "provider" -d 'Print a provider\'s objects'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "yaml" -d 'Fill in the variables of any YAML file'
complete -c ctl -n "__fish_ctl_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -f -a "cluster" -d 'Show a cluster\'s objects as a tree, with their conditions'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -f -a "datastore" -d 'Show the members of the datastores that ctl has deployed, and the size of each tenant'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and not __fish_seen_subcommand_from cluster datastore help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -s n -l namespace -d 'The namespace [default: that of the kubeconfig\'s context]' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l dir -d 'Read from the plane of this asset directory [default: without a kubeconfig, clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l show-conditions -d 'List every condition of: all, a Kind, or a Kind/name. A + after one lists only those that block' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l grouping -d 'Fold Machines in the same state into one row' -r -f -a "true\t''
false\t''"
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -s c -l color -d 'Use colour [default: on a terminal]' -r -f -a "true\t''
false\t''"
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l v1beta2 -d 'Accepted for clusterctl\'s sake' -r -f -a "true\t''
false\t''"
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l show-machinesets -d 'Show MachineSets'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l show-resourcesets -d 'Show ClusterResourceSets'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l show-templates -d 'Show infrastructure and bootstrap templates'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l echo -d 'Show each Machine\'s infrastructure and bootstrap objects, even where they add nothing'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -s w -l watch -d 'Print the tree again whenever it changes. With -o json, one line each time'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from cluster" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from datastore" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from help" -f -a "cluster" -d 'Show a cluster\'s objects as a tree, with their conditions'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from help" -f -a "datastore" -d 'Show the members of the datastores that ctl has deployed, and the size of each tenant'
complete -c ctl -n "__fish_ctl_using_subcommand describe; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand defragment" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand move" -l dir -d 'Take the cluster from the embedded plane of this asset directory' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand move" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand move" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand move" -l cluster -d 'Move only this cluster, and copy what it shares with others' -r
complete -c ctl -n "__fish_ctl_using_subcommand move" -l to-kubeconfig -d 'The target\'s kubeconfig' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand move" -l to-kubeconfig-context -d 'The context to use in it' -r
complete -c ctl -n "__fish_ctl_using_subcommand move" -l to-plane -d 'An isolated plane as the target, on the cluster of --to-kubeconfig or else on the same one' -r
complete -c ctl -n "__fish_ctl_using_subcommand move" -s n -l namespace -d 'The namespace [default: that of the kubeconfig\'s context]' -r
complete -c ctl -n "__fish_ctl_using_subcommand move" -l to-directory -d 'Write the objects to this directory, and leave the source as it is' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand move" -l from-directory -d 'Create the objects of this directory in the target' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand move" -l hide-api-warnings -d 'Which of the API server\'s warnings to hide: those about finalizers, all or none' -r -f -a "default\t''
all\t''
none\t''"
complete -c ctl -n "__fish_ctl_using_subcommand move" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand move" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand move" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand move" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand move" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand move" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand move" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand move" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand move" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand move" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand move" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand move" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand move" -l abort -d 'Undo an unfinished move: resume the source, and delete the copies from the target if one is given'
complete -c ctl -n "__fish_ctl_using_subcommand move" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand move" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand move" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand move" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -f -a "create" -d 'Back up a management cluster, or one cluster'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -f -a "list" -d 'List the backups in a folder or under a prefix'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -f -a "verify" -d 'Check that a backup is whole and that your key opens it, and say what it holds'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -f -a "restore" -d 'Install a backup\'s providers and objects, or bring back a cluster whose etcd has lost quorum'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and not __fish_seen_subcommand_from create list verify restore help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -s f -l file -d 'The cluster\'s install-config, whose secret values are then masked too' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -s n -l namespace -d 'The cluster\'s namespace [default: from the directory, the file or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l dir -d 'The cluster\'s asset directory, or for a fleet the folder of them [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l management -d 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l controller-dir -d 'On the embedded plane, run the providers\' programs from here, each named by its label, and pull no image' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l to -d 'A folder, or a prefix such as s3://bucket/backups. A name that ends in .age or .tar.gz is the file itself' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l keep -d 'Afterwards, delete all but the newest N backups of the same cluster there [default: delete none]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from create" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -l from -d 'A backup, or the folder or prefix whose newest backup is meant' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -l from -d 'A backup, or the folder or prefix whose newest backup is meant' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from verify" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -s f -l file -d 'The cluster\'s install-config, whose secret values are then masked too' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -s n -l namespace -d 'The cluster\'s namespace [default: from the directory, the file or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l dir -d 'The cluster\'s asset directory, or for a fleet the folder of them [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l management -d 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l controller-dir -d 'On the embedded plane, run the providers\' programs from here, each named by its label, and pull no image' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l from -d 'A backup, or the folder or prefix whose newest backup is meant' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l plan -d 'Do not ask, and delete nothing but what this saved plan lists' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l save-plan -d 'With --dry-run or --diff, save what would be deleted, for --plan' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l original-is-gone -d 'Go on without proof that the plane which was backed up has stopped managing the clusters'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l roll-back -d 'Put the cluster\'s etcd back to the snapshot even though its API answers'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l accept-new-host-keys -d 'On platform ssh, trust a host whose key is not known yet. A changed key is always refused'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -s y -l yes -d 'Do not ask before deleting. Needed for that where there is no terminal'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from restore" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from help" -f -a "create" -d 'Back up a management cluster, or one cluster'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the backups in a folder or under a prefix'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from help" -f -a "verify" -d 'Check that a backup is whole and that your key opens it, and say what it holds'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from help" -f -a "restore" -d 'Install a backup\'s providers and objects, or bring back a cluster whose etcd has lost quorum'
complete -c ctl -n "__fish_ctl_using_subcommand backup; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -s n -l namespace -d 'The namespace [default: that of the kubeconfig\'s context]' -r
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -l write-to -d 'The folder for the install-config and its manifests [default: NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand adopt" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -f -a "create" -d 'Pin providers and cert-manager to their versions and bytes, in a file for git'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -f -a "verify" -d 'Check that the sources still have a bundle\'s bytes, and that a cluster runs it'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -f -a "export" -d 'Write a bundle and all its files to one archive, for a site with no network'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -f -a "push" -d 'Copy an archive\'s images to a registry, and write an archive that refers to them there'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and not __fish_seen_subcommand_from create verify export push help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l output -d 'The file to write [default: standard output]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l name -d 'The bundle\'s name' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l version -d 'The bundle\'s own version' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l end-of-life -d 'Mark it with the day on which its support ends' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l cert-manager -d 'With builtin or external, leave cert-manager out [default: auto]' -r -f -a "auto\t'Use the cluster\'s cert-manager, and install one if it has none'
external\t'Wait for a cert-manager that somebody else installs'
builtin\t'ctl issues the certificates itself; no cert-manager is needed'"
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l template -d 'Further files of the infrastructure providers, for a repository that cannot list them' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -s f -l file -d 'Also pin the charts and images of this install-config\'s add-ons, presets included. May be repeated' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -s o -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l core -d 'The core provider' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -s b -l bootstrap -d 'Bootstrap providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -s c -l control-plane -d 'Control plane providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -s i -l infrastructure -d 'Infrastructure providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l ipam -d 'IP address management providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l runtime-extension -d 'Runtime extension providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l addon -d 'Add-on providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l preview -d 'Mark it as a preview'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l from-cluster -d 'Take the providers that the management cluster runs now'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from create" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l cluster -d 'Also compare it with the management cluster, and exit 10 if they differ'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from verify" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l output -d 'The archive to write. A name that ends in .gz or .tgz asks for compression' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l architecture -d 'The images\' architecture, as in arm64 [default: this host\'s]' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -s o -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l images -d 'Add the container images, in OCI layout'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from export" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l registry -d 'Takes the place of each image\'s own registry' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l output -d 'The archive to install from. It has the manifests, and no images' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -s o -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from push" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from help" -f -a "create" -d 'Pin providers and cert-manager to their versions and bytes, in a file for git'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from help" -f -a "verify" -d 'Check that the sources still have a bundle\'s bytes, and that a cluster runs it'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from help" -f -a "export" -d 'Write a bundle and all its files to one archive, for a site with no network'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from help" -f -a "push" -d 'Copy an archive\'s images to a registry, and write an archive that refers to them there'
complete -c ctl -n "__fish_ctl_using_subcommand bundle; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -f -a "create" -d 'Make an isolated plane, or bring one in line: an API server and providers in one namespace'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -f -a "delete" -d 'Destroy an isolated plane\'s clusters, and then the plane'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -f -a "list" -d 'List the isolated planes'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -f -a "up" -d 'Start the embedded plane and its providers, and leave them running'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -f -a "down" -d 'Stop the embedded plane. Its data stays'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -f -a "kubeconfig" -d 'Print the admin kubeconfig of an isolated plane, or of an embedded one that is up'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and not __fish_seen_subcommand_from create delete list up down kubeconfig help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l kubernetes-version -d 'The version of the plane\'s API server [default: v1.34.3]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l service-type -d 'How the plane\'s own kubeconfig reaches it: ClusterIP, NodePort or LoadBalancer [default: ClusterIP]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l address -d 'The address or host name in that kubeconfig. NodePort needs it' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l storage-class -d 'Where the shared etcd keeps its data, if it is not deployed yet [default: the default class]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l host-path -d 'A folder on one node, in place of a storage class' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l wait-providers -d 'Wait until the providers and their webhooks answer' -r -f -a "true\t''
false\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l wait-provider-timeout -d 'How long to wait for each provider, in seconds or with a unit [default: 300]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l core -d 'The core provider' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -s b -l bootstrap -d 'Bootstrap providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -s c -l control-plane -d 'Control plane providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -s i -l infrastructure -d 'Infrastructure providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l ipam -d 'IP address management providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l runtime-extension -d 'Runtime extension providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l addon -d 'Add-on providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from create" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l plan -d 'Do not ask, and delete nothing but what this saved plan lists' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l save-plan -d 'With --dry-run or --diff, save what would be deleted, for --plan' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -s y -l yes -d 'Do not ask before deleting. Needed for that where there is no terminal'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l abandon-clusters -d 'Destroy no cluster, as when the plane cannot start. Their infrastructure stays, with no record of it'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from delete" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l dir -d 'The cluster\'s asset directory [default with -f: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -s f -l file -d 'Run the providers that this install-config needs. A new directory needs it' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -s n -l namespace -d 'The cluster\'s namespace, in place of metadata.namespace' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l controller-dir -d 'Run the providers\' programs from here, each named by its label, and pull no image' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from up" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -l dir -d 'The cluster\'s asset directory' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from down" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -l dir -d 'The asset directory of an embedded plane' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from kubeconfig" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from help" -f -a "create" -d 'Make an isolated plane, or bring one in line: an API server and providers in one namespace'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from help" -f -a "delete" -d 'Destroy an isolated plane\'s clusters, and then the plane'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the isolated planes'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from help" -f -a "up" -d 'Start the embedded plane and its providers, and leave them running'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from help" -f -a "down" -d 'Stop the embedded plane. Its data stays'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from help" -f -a "kubeconfig" -d 'Print the admin kubeconfig of an isolated plane, or of an embedded one that is up'
complete -c ctl -n "__fish_ctl_using_subcommand plane; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand gather" -s f -l file -d 'The cluster\'s install-config, whose secret values are then masked too' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand gather" -s n -l namespace -d 'The cluster\'s namespace [default: from the directory, the file or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l dir -d 'The cluster\'s asset directory, or for a fleet the folder of them [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l management -d 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l controller-dir -d 'On the embedded plane, run the providers\' programs from here, each named by its label, and pull no image' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l write-to -d 'The archive [default: gather.tar.gz in the asset directory, or else NAME-gather.tar.gz]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand gather" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand gather" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand gather" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand gather" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand gather" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -f -a "check" -d 'List the certificates that ctl has issued. Exits 1 if one is within 30 days of its end'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -f -a "renew" -d 'Issue the certificates of webhooks, hosted control planes and add-ons anew'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -f -a "rotate-ca" -d 'Give a hosted cluster a new CA, and print the script that renews a node'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and not __fish_seen_subcommand_from check renew rotate-ca help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from check" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l if-due -d 'Only those within 30 days of their end'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from renew" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -s f -l file -d 'The cluster\'s install-config, whose secret values are then masked too' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -s n -l namespace -d 'The cluster\'s namespace [default: from the directory, the file or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l dir -d 'The cluster\'s asset directory, or for a fleet the folder of them [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l management -d 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l controller-dir -d 'On the embedded plane, run the providers\' programs from here, each named by its label, and pull no image' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l state -d 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l recipient -d 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l unencrypted -d 'Store the state or the backup unencrypted, with the credentials in it'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l finish -d 'Stop trusting the old CA, once every node has the new one'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from rotate-ca" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "check" -d 'List the certificates that ctl has issued. Exits 1 if one is within 30 days of its end'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "renew" -d 'Issue the certificates of webhooks, hosted control planes and add-ons anew'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "rotate-ca" -d 'Give a hosted cluster a new CA, and print the script that renews a node'
complete -c ctl -n "__fish_ctl_using_subcommand certs; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -f -a "repositories" -d 'List the providers that can be installed, and where each comes from'
complete -c ctl -n "__fish_ctl_using_subcommand config; and not __fish_seen_subcommand_from repositories help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -s o -l output -d 'The form of the result' -r -f -a "text\t''
yaml\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from repositories" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "repositories" -d 'List the providers that can be installed, and where each comes from'
complete -c ctl -n "__fish_ctl_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -f -a "rollout" -d 'Restart, pause or resume the rollout of MachineDeployments and KubeadmControlPlanes'
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and not __fish_seen_subcommand_from rollout help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -s n -l namespace -d 'The namespace [default: that of the kubeconfig\'s context]' -r
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from rollout" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from help" -f -a "rollout" -d 'Restart, pause or resume the rollout of MachineDeployments and KubeadmControlPlanes'
complete -c ctl -n "__fish_ctl_using_subcommand alpha; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand completion" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand completion" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand completion" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand version" -s o -l output -d 'The form of the result' -r -f -a "text\t''
short\t''
yaml\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand version" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand version" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand version" -l plane -d 'Work in this isolated plane on that cluster' -r
complete -c ctl -n "__fish_ctl_using_subcommand version" -l config -d 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand version" -l bundle -d 'Take every release from this bundle\'s file or archive, byte for byte' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand version" -l metrics-file -d 'Write the outcome and the time of each stage to this file, in Prometheus\' text format' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand version" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand version" -l lock-timeout -d 'How long to wait for another run that holds the lock [default: not at all]' -r
complete -c ctl -n "__fish_ctl_using_subcommand version" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand version" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand version" -l offline -d 'Download nothing; use only local repositories, a bundle\'s archive and the cache'
complete -c ctl -n "__fish_ctl_using_subcommand version" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand version" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "init" -d 'Install Cluster API providers on the management cluster'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "provision" -d 'Create a cluster, or bring it in line with its install-config'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "destroy" -d 'Remove a cluster, or only its bootstrap machine'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "hibernate" -d 'Scale a cluster\'s workers to zero, and stop what can be stopped of its control plane'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "wake" -d 'Bring a hibernated cluster back to its earlier size'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "validate" -d 'Check an install-config and its manifests, without any cluster'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "get" -d 'Print the clusters, the installed providers, or a cluster\'s add-ons, kubeconfig or join command'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "upgrade" -d 'Plan, apply or roll back an upgrade of providers'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "delete" -d 'Remove providers from the management cluster'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "generate" -d 'Write an install-config, or print objects from one, from a template or from a provider\'s release'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "describe" -d 'Show the state of a cluster, or of the datastores of hosted control planes'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "defragment" -d 'Give a datastore of hosted control planes its free space back, and clear its quota alarm'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "move" -d 'Move a namespace\'s clusters to another management cluster, or through a directory'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "backup" -d 'Back up a management cluster or a cluster\'s etcd, and restore it'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "adopt" -d 'Write an install-config for a cluster that another tool made, and take its objects over'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "bundle" -d 'Pin a set of providers, check it, and carry it to a site with no network'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "plane" -d 'Give a team its own Cluster API on a shared cluster, or keep an embedded plane running'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "gather" -d 'Write a cluster\'s objects, conditions, events and controller logs to one archive, without secrets'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "certs" -d 'Check or renew the certificates that ctl has issued'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "config" -d 'Show the configuration'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "alpha" -d 'Commands that clusterctl has in alpha'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "completion" -d 'Print a shell\'s completion script'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "version" -d 'Print the version of ctl'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy hibernate wake validate get upgrade delete generate describe defragment move backup adopt bundle plane gather certs config alpha completion version help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from init" -f -a "list-images" -d 'List the container images that init would need'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from destroy" -f -a "cluster" -d 'Remove the whole cluster. This is the default'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from destroy" -f -a "bootstrap" -d 'Remove only the Machine NAME-bootstrap and its Secret'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from get" -f -a "clusters" -d 'List the management cluster\'s clusters, and those of the embedded planes under clusters/'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from get" -f -a "providers" -d 'List the providers in the management cluster\'s inventory'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from get" -f -a "addons" -d 'List a cluster\'s add-ons, with their health and drift'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from get" -f -a "kubeconfig" -d 'Print a cluster\'s admin kubeconfig'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from get" -f -a "join-command" -d 'Print the `kubeadm join` command for a hosted control plane, with a new token'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from upgrade" -f -a "plan" -d 'Show the release that each provider can go to'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from upgrade" -f -a "apply" -d 'Move providers to other releases, in place'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from upgrade" -f -a "rollback" -d 'Restore the releases that the last upgrade replaced'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from generate" -f -a "install-config" -d 'Write an install-config, asking for what the chosen template needs'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from generate" -f -a "manifests" -d 'Print the objects that an install-config gives, Secrets included'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from generate" -f -a "schema" -d 'Print the JSON Schema of an install-config, for editors'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from generate" -f -a "man" -d 'Write a man page for each command to a folder'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from generate" -f -a "cluster" -d 'Print a workload cluster\'s objects, from a template'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from generate" -f -a "provider" -d 'Print a provider\'s objects'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from generate" -f -a "yaml" -d 'Fill in the variables of any YAML file'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from describe" -f -a "cluster" -d 'Show a cluster\'s objects as a tree, with their conditions'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from describe" -f -a "datastore" -d 'Show the members of the datastores that ctl has deployed, and the size of each tenant'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from backup" -f -a "create" -d 'Back up a management cluster, or one cluster'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from backup" -f -a "list" -d 'List the backups in a folder or under a prefix'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from backup" -f -a "verify" -d 'Check that a backup is whole and that your key opens it, and say what it holds'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from backup" -f -a "restore" -d 'Install a backup\'s providers and objects, or bring back a cluster whose etcd has lost quorum'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from bundle" -f -a "create" -d 'Pin providers and cert-manager to their versions and bytes, in a file for git'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from bundle" -f -a "verify" -d 'Check that the sources still have a bundle\'s bytes, and that a cluster runs it'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from bundle" -f -a "export" -d 'Write a bundle and all its files to one archive, for a site with no network'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from bundle" -f -a "push" -d 'Copy an archive\'s images to a registry, and write an archive that refers to them there'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from plane" -f -a "create" -d 'Make an isolated plane, or bring one in line: an API server and providers in one namespace'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from plane" -f -a "delete" -d 'Destroy an isolated plane\'s clusters, and then the plane'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from plane" -f -a "list" -d 'List the isolated planes'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from plane" -f -a "up" -d 'Start the embedded plane and its providers, and leave them running'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from plane" -f -a "down" -d 'Stop the embedded plane. Its data stays'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from plane" -f -a "kubeconfig" -d 'Print the admin kubeconfig of an isolated plane, or of an embedded one that is up'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "check" -d 'List the certificates that ctl has issued. Exits 1 if one is within 30 days of its end'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "renew" -d 'Issue the certificates of webhooks, hosted control planes and add-ons anew'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from certs" -f -a "rotate-ca" -d 'Give a hosted cluster a new CA, and print the script that renews a node'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "repositories" -d 'List the providers that can be installed, and where each comes from'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from alpha" -f -a "rollout" -d 'Restart, pause or resume the rollout of MachineDeployments and KubeadmControlPlanes'
