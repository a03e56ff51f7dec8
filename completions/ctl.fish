# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_ctl_global_optspecs
    string join \n kubeconfig= kubeconfig-context= config= timeout= log-format= v/v= q/quiet h/help V/version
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
complete -c ctl -n "__fish_ctl_needs_command" -l config -d 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_needs_command" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_needs_command" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_needs_command" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_needs_command" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_needs_command" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_needs_command" -s V -l version -d 'Print version'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "init" -d 'Install Cluster API providers on the management cluster'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "provision" -d 'Create a cluster, or bring it in line with its install-config'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "destroy" -d 'Remove a cluster, or only its bootstrap machine'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "validate" -d 'Check an install-config and its manifests, without any cluster'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "get" -d 'Print the installed providers, or a cluster\'s kubeconfig'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "completion" -d 'Print a shell\'s completion script'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "version" -d 'Print the version of ctl'
complete -c ctl -n "__fish_ctl_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand init" -s n -l target-namespace -d 'The namespace for every provider of this call [default: each provider\'s own]' -r
complete -c ctl -n "__fish_ctl_using_subcommand init" -l wait-providers -d 'Wait until the providers and their webhooks answer' -r -f -a "true\t''
false\t''"
complete -c ctl -n "__fish_ctl_using_subcommand init" -l wait-provider-timeout -d 'How long to wait for each provider, in seconds or with a unit [default: 300]' -r
complete -c ctl -n "__fish_ctl_using_subcommand init" -l validate -d 'Refuse providers whose contract or CRD names do not fit' -r -f -a "true\t''
false\t''"
complete -c ctl -n "__fish_ctl_using_subcommand init" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand init" -l core -d 'The core provider [default on a new cluster: cluster-api]' -r
complete -c ctl -n "__fish_ctl_using_subcommand init" -s b -l bootstrap -d 'Bootstrap providers, or - for none [default on a new cluster: kubeadm]' -r
complete -c ctl -n "__fish_ctl_using_subcommand init" -s c -l control-plane -d 'Control plane providers, or - for none [default on a new cluster: kubeadm]' -r
complete -c ctl -n "__fish_ctl_using_subcommand init" -s i -l infrastructure -d 'Infrastructure providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init" -l ipam -d 'IP address management providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init" -l runtime-extension -d 'Runtime extension providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init" -l addon -d 'Add-on providers' -r
complete -c ctl -n "__fish_ctl_using_subcommand init" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand init" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand init" -l config -d 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand init" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand init" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand init" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand init" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand init" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand init" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s f -l file -d 'The install-config, or - for standard input' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s n -l namespace -d 'The cluster\'s namespace, in place of metadata.namespace' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l kubernetes-version -d 'The cluster\'s Kubernetes version, in place of kubernetesVersion' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l dir -d 'The cluster\'s asset directory [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l management -d 'The management plane [default: embedded for platform local or without a kubeconfig, else cluster]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l wait -d 'How far to go' -r -f -a "infrastructure\t'The infrastructure is ready; no machine is created'
machines\t'Every machine is provisioned'
api\t'The new cluster\'s API answers'
nodes\t'Every machine has a Ready node'"
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l config -d 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand provision" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand provision" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s f -l file -d 'The cluster\'s install-config, which also supplies the destroy hooks' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s n -l namespace -d 'The cluster\'s namespace [default: from the file, the directory or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l dir -d 'The cluster\'s asset directory [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l management -d 'The management plane [default: embedded for platform local or without a kubeconfig, else cluster]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l config -d 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s y -l yes -d 'Do not ask. Needed where there is no terminal'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -f -a "cluster" -d 'Remove the whole cluster. This is the default'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -f -a "bootstrap" -d 'Remove only the Machine NAME-bootstrap and its Secret'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and not __fish_seen_subcommand_from cluster bootstrap help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s f -l file -d 'The cluster\'s install-config, which also supplies the destroy hooks' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s n -l namespace -d 'The cluster\'s namespace [default: from the file, the directory or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l dir -d 'The cluster\'s asset directory [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l management -d 'The management plane [default: embedded for platform local or without a kubeconfig, else cluster]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l config -d 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s y -l yes -d 'Do not ask. Needed where there is no terminal'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from cluster" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s f -l file -d 'The cluster\'s install-config, which also supplies the destroy hooks' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s n -l namespace -d 'The cluster\'s namespace [default: from the file, the directory or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l dir -d 'The cluster\'s asset directory [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l management -d 'The management plane [default: embedded for platform local or without a kubeconfig, else cluster]' -r -f -a "cluster\t'The kubeconfig\'s cluster'
embedded\t'etcd and an API server that ctl runs for the length of the command, with their state in --dir'"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l config -d 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s y -l yes -d 'Do not ask. Needed where there is no terminal'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -l dry-run -d 'Print the plan and change nothing'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from bootstrap" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from help" -f -a "cluster" -d 'Remove the whole cluster. This is the default'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from help" -f -a "bootstrap" -d 'Remove only the Machine NAME-bootstrap and its Secret'
complete -c ctl -n "__fish_ctl_using_subcommand destroy; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand validate" -s f -l file -d 'The install-config, or - for standard input' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand validate" -s n -l namespace -d 'The cluster\'s namespace, in place of metadata.namespace' -r
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l kubernetes-version -d 'The cluster\'s Kubernetes version, in place of kubernetesVersion' -r
complete -c ctl -n "__fish_ctl_using_subcommand validate" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l config -d 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand validate" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand validate" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand validate" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand validate" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from providers kubeconfig help" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from providers kubeconfig help" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from providers kubeconfig help" -l config -d 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from providers kubeconfig help" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from providers kubeconfig help" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from providers kubeconfig help" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from providers kubeconfig help" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from providers kubeconfig help" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from providers kubeconfig help" -f -a "providers" -d 'List the providers in the management cluster\'s inventory'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from providers kubeconfig help" -f -a "kubeconfig" -d 'Print a cluster\'s admin kubeconfig'
complete -c ctl -n "__fish_ctl_using_subcommand get; and not __fish_seen_subcommand_from providers kubeconfig help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l config -d 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from providers" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -s n -l namespace -d 'The cluster\'s namespace [default: from the directory or the kubeconfig]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l dir -d 'The cluster\'s asset directory [default: clusters/NAME]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -s o -l output -d 'The form of the result on stdout' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l config -d 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from kubeconfig" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from help" -f -a "providers" -d 'List the providers in the management cluster\'s inventory'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from help" -f -a "kubeconfig" -d 'Print a cluster\'s admin kubeconfig'
complete -c ctl -n "__fish_ctl_using_subcommand get; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l config -d 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand completion" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand completion" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand completion" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand completion" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand version" -s o -l output -d 'The form of the result' -r -f -a "text\t''
short\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand version" -l kubeconfig -d 'The management cluster\'s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand version" -l kubeconfig-context -d 'The context to use in the kubeconfig [default: its current one]' -r
complete -c ctl -n "__fish_ctl_using_subcommand version" -l config -d 'The clusterctl.yaml to read [default: in ~/.config/cluster-api, then ~/.cluster-api]' -r -F
complete -c ctl -n "__fish_ctl_using_subcommand version" -l timeout -d 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait' -r
complete -c ctl -n "__fish_ctl_using_subcommand version" -l log-format -d 'The form of progress, warnings and errors on stderr' -r -f -a "text\t''
json\t''"
complete -c ctl -n "__fish_ctl_using_subcommand version" -s v -l v -l verbose -d 'Also log each request. The level may be left out' -r
complete -c ctl -n "__fish_ctl_using_subcommand version" -s q -l quiet -d 'Print only requested data, warnings and errors'
complete -c ctl -n "__fish_ctl_using_subcommand version" -s h -l help -d 'Print help'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy validate get completion version help" -f -a "init" -d 'Install Cluster API providers on the management cluster'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy validate get completion version help" -f -a "provision" -d 'Create a cluster, or bring it in line with its install-config'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy validate get completion version help" -f -a "destroy" -d 'Remove a cluster, or only its bootstrap machine'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy validate get completion version help" -f -a "validate" -d 'Check an install-config and its manifests, without any cluster'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy validate get completion version help" -f -a "get" -d 'Print the installed providers, or a cluster\'s kubeconfig'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy validate get completion version help" -f -a "completion" -d 'Print a shell\'s completion script'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy validate get completion version help" -f -a "version" -d 'Print the version of ctl'
complete -c ctl -n "__fish_ctl_using_subcommand help; and not __fish_seen_subcommand_from init provision destroy validate get completion version help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from destroy" -f -a "cluster" -d 'Remove the whole cluster. This is the default'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from destroy" -f -a "bootstrap" -d 'Remove only the Machine NAME-bootstrap and its Secret'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from get" -f -a "providers" -d 'List the providers in the management cluster\'s inventory'
complete -c ctl -n "__fish_ctl_using_subcommand help; and __fish_seen_subcommand_from get" -f -a "kubeconfig" -d 'Print a cluster\'s admin kubeconfig'
